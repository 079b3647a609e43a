import type { Socket } from "node:net";
import type { SecureContext } from "node:tls";
import type { Client } from "undici";
import { LIMITS } from "../shared/limits.ts";
import type { Target } from "../shared/target.ts";
import { formatSpan } from "../shared/time.ts";
import { clearTimeout, setTimeout, stopwatchMs } from "../shared/timers.ts";
import { addressRefusal } from "./addresses.ts";
import { type Answer, noAnswer } from "./answer.ts";
import { textOf } from "./decode.ts";
import { describeFailure, type Failure } from "./failures.ts";
import { bothFamilies } from "./families.ts";
import { guardedLookup, refusedAddressError } from "./lookup.ts";
import { loadUndici } from "./undici.ts";

export interface TransportSettings {
  deadlineMs: number;
  /** Set when more certificates are trusted than Node's own. */
  secureContext: SecureContext | undefined;
  /** On a reused socket, a handler that drops a request can't be told from one that never saw it. */
  neverReuses?: boolean;
  publicOnly: boolean;
  /** How much of an answer's body is kept, when that isn't what the log keeps. */
  keptBytes?: number;
  /** Those that are followed with the same request. */
  redirects?: { statuses: readonly number[]; mostHops: number };
  whyNotFollow?(url: string): Promise<string | undefined>;
  /** Hears of each request as it leaves, and as its answer ends. */
  watcher?(moment: "sent" | "answered", target: Target): void;
}

export interface OutgoingRequest {
  method?: string;
  /** Offers to keep the connection, to see whether the server does. */
  offersKeepAlive?: boolean;
  headers: Record<string, string>;
  body: string | Buffer;
}

/** Well under the shortest idle limit of common servers (Gunicorn's two seconds). */
const IDLE_MS = 250;

const STALE: Failure = {
  code: "stale_connection",
  message: "The handler had closed this reused connection, so the request went again on a new one. No rung was spent.",
};

function timedOut(deadlineMs: number, status: number | null): Failure {
  const what = status === null ? "No answer came" : `The handler answered ${status}, but its body didn't end`;
  const message = `${what} within ${formatSpan(deadlineMs)}. To sit at a breakpoint, raise the deadline (--deadline 10m).`;
  return { code: "timeout", message };
}

/** One socket to one handler, carrying one request at a time. */
export class Connection {
  readonly #deadlineMs: number;
  readonly #watcher: TransportSettings["watcher"];
  readonly #keptBytes: number;
  readonly #client: Client;
  #socket: Socket | undefined;

  constructor(
    private readonly target: Target,
    settings: TransportSettings,
  ) {
    const { deadlineMs, secureContext, publicOnly, watcher, keptBytes = LIMITS.storedAnswerBytes } = settings;
    const dialling = { ...bothFamilies(target.hostname), lookup: guardedLookup(publicOnly) };
    const refusal = addressRefusal(target.hostname, publicOnly);
    this.#watcher = watcher;
    this.#keptBytes = keptBytes;
    this.#deadlineMs = deadlineMs;
    const { Client, buildConnector } = loadUndici();
    const connect = buildConnector({ timeout: 0, ...dialling, ...(secureContext && { secureContext }) });
    this.#client = new Client(target.origin, {
      // undici's own timeouts fire late and restart with every byte, so one deadline of ours replaces them.
      headersTimeout: 0,
      bodyTimeout: 0,
      maxHeaderSize: LIMITS.answerHeaderBytes,
      keepAliveTimeout: IDLE_MS,
      keepAliveMaxTimeout: IDLE_MS,
      connect: (options, done) => {
        if (refusal) done(refusedAddressError(refusal.cause), null);
        else this.#socket = connect(options, done) as unknown as Socket;
      },
    });
  }

  get isOpen(): boolean {
    return this.#socket?.destroyed === false;
  }

  /** Calls `done` exactly once. After an error the connection is destroyed. */
  send({ method = "POST", headers, body }: OutgoingRequest, keepOpen: boolean, done: (answer: Answer) => void): void {
    const { path, authorization } = this.target;
    const reused = this.isOpen && !this.#socket?.connecting ? this.#socket : undefined;
    const bytesBefore = reused?.bytesRead;
    const startedAt = stopwatchMs();
    const chunks: Buffer[] = [];
    let size = 0;
    let status: number | null = null;
    let location: string | null = null;
    let answerHeaders: Answer["headers"];
    let finished = false;

    const finish = (error: Failure | null) => {
      if (finished) return;
      finished = true;
      clearTimeout(deadline);
      const endedAt = stopwatchMs();
      const durationMs = Math.round(endedAt - startedAt);
      if (error) {
        this.destroy();
        done({ ...noAnswer(error, durationMs), startedAt, endedAt });
        return;
      }
      this.#watcher?.("answered", this.target);
      const text = size === 0 ? "" : textOf(Buffer.concat(chunks), answerHeaders, this.#keptBytes);
      done({
        status,
        body: text,
        truncated: size > this.#keptBytes,
        location,
        error,
        durationMs,
        startedAt,
        endedAt,
        headers: answerHeaders,
      });
    };
    const deadline = setTimeout(() => finish(timedOut(this.#deadlineMs, status)), this.#deadlineMs);

    this.#client.dispatch(
      {
        method,
        path,
        headers: authorization ? { ...headers, Authorization: authorization } : headers,
        body,
        reset: !keepOpen,
      },
      {
        onRequestStart: () => this.#watcher?.("sent", this.target),
        onResponseStart(_, statusCode, responseHeaders) {
          if (statusCode < 200) return;
          status = statusCode;
          answerHeaders = responseHeaders;
          location = responseHeaders.location?.toString() ?? null;
        },
        onResponseData: (_, chunk) => {
          if (size < this.#keptBytes) chunks.push(chunk);
          size += chunk.length;
        },
        onResponseEnd: () => finish(null),
        onResponseError: (_, error) => {
          const failure = describeFailure(error, this.target);
          const wasStale =
            failure.code === "connection_reset" && reused === this.#socket && reused?.bytesRead === bytesBefore;
          finish(reused && wasStale ? STALE : failure);
        },
      },
    );
  }

  destroy(): void {
    this.#client.destroy(() => {});
    // undici leaves a socket that is still connecting alone, and it would keep the process alive.
    this.#socket?.destroy();
  }
}
