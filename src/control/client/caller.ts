import { codeOf, HookladderError, messageOf } from "../../shared/errors.ts";
import { parsedOrUndefined } from "../../shared/json.ts";
import type { AttemptNotice, Refusal } from "../responses.ts";
import type { HttpRequest, Transport } from "./http.ts";

export type StreamEvent =
  | { type: "open" | "change" | "reset" | "beat"; data: { now: string } }
  | { type: "attempt"; data: AttemptNotice }
  | { type: "lagged"; data: { missed: number } };

export interface Call {
  query?: object;
  body?: object;
  signal?: AbortSignal;
}

/** Calls the control API, and turns all that can go wrong into a HookladderError. */
export function createCaller(url: string, token: string | undefined, transport: Transport) {
  function requestFor(method: string, path: string, { query = {}, body, signal }: Call): HttpRequest {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = given.length > 0 ? `?${new URLSearchParams(given)}` : "";
    const headers = {
      ...(body && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    };
    return { method, url: `${url}/control${path}${search}`, headers, body: body && JSON.stringify(body), signal };
  }

  function unreachable(error: unknown): never {
    const message =
      codeOf(error) === "ECONNREFUSED"
        ? `No simulator is running at ${url}. Start one with "hookladder serve", or name another with --server or HOOKLADDER_URL.`
        : `The connection to the simulator at ${url} failed: ${messageOf(error) || codeOf(error)}`;
    throw new HookladderError(0, "unreachable", message);
  }

  function failureOf(status: number, answer: unknown): HookladderError {
    const refusal = (answer as Partial<Refusal> | null | undefined)?.error;
    if (refusal?.request_id) return new HookladderError(status, refusal.code, refusal.message, refusal.fields);
    return new HookladderError(0, "not_hookladder", `What listens at ${url} isn't Hookladder (it answered ${status}).`);
  }

  return {
    async call<T>(method: string, path: string, options: Call = {}): Promise<T> {
      let text = "";
      const status = await transport(requestFor(method, path, options), (more) => {
        text += more;
      }).catch(unreachable);
      const answer = parsedOrUndefined(text);
      if (status >= 300 || !(answer instanceof Object)) throw failureOf(status, answer);
      return answer as T;
    },

    /** Ends quietly when `signal` aborts, and throws when the connection is lost. */
    async watch(onEvent: (event: StreamEvent) => void, options: Call, method = "GET", path = "/stream"): Promise<void> {
      const { createParser } = await import("eventsource-parser");
      const parser = createParser({
        onEvent: ({ event, data }) => onEvent({ type: event, data: JSON.parse(data) } as StreamEvent),
      });
      let opening = "";
      const status = await transport(requestFor(method, path, options), (text) => {
        opening ||= text;
        parser.feed(text);
      }).catch((error) => options.signal?.aborted || unreachable(error));
      if (status !== true)
        throw status === 200 ? unreachable("it closed the stream") : failureOf(status, parsedOrUndefined(opening));
    },
  };
}

export type Caller = ReturnType<typeof createCaller>;
