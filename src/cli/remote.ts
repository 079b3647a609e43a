import type { Client } from "../client/client.ts";
import { connect } from "../client/connect.ts";
import { badInput, messageOf } from "../errors.ts";
import type { Mode } from "../provider/rules.ts";

/** Flags hold whatever was typed. Where their type says more, the server is what checks it. */
export interface RemoteFlags {
  server: string;
  token?: string;
  json?: boolean;
  mode?: Mode;
}

export const clientOf = ({ server, token }: RemoteFlags): Client => connect(server, { token });

/** Reads a flag's text, naming the flag when it can't. */
export function readFlag<T>(name: string, text: string, parse: (text: string) => T): T;
export function readFlag<T>(name: string, text: string | undefined, parse: (text: string) => T): T | undefined;
export function readFlag<T>(name: string, text: string | undefined, parse: (text: string) => T): T | undefined {
  try {
    return text === undefined ? undefined : parse(text);
  } catch (error) {
    throw badInput(`${name}: ${messageOf(error)}`);
  }
}
