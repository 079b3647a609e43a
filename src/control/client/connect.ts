import { invalidField, messageOf } from "../../shared/errors.ts";
import { parseBaseUrl } from "../../shared/target.ts";
import { type Caller, createCaller } from "./caller.ts";
import { type Client, createClient } from "./client.ts";
import { nodeTransport } from "./node-http.ts";

export interface ConnectOptions {
  token?: string;
}

function baseOf(url: string): string {
  try {
    return parseBaseUrl(url);
  } catch (error) {
    throw invalidField("server", messageOf(error));
  }
}

/** A connection for each call: none can go stale, and none outlives its use. */
export const callerFor = (url: string, token: string | undefined): Caller =>
  createCaller(baseOf(url), token, nodeTransport(false));

/** A client for a simulator that is already running. It holds no connection, so it needs no closing. */
export function connect(url: string, { token }: ConnectOptions = {}): Client {
  return createClient(baseOf(url), callerFor(url, token));
}
