// For bursts over plain HTTP, where undici's own work is a third of all. It writes a request as one string and takes an
// everyday answer as it is. Any other answer is played to undici, so every unusual case has one reader.

import { connect, type Socket, type TcpNetConnectOpts } from "node:net";
import { Duplex } from "node:stream";
import type { Dispatcher } from "undici";
import { setTimeout } from "../shared/timers.ts";
import { plainAnswerIn } from "./plain-answer.ts";

export type Request = Dispatcher.DispatchOptions & { headers: Record<string, string>; body: string | Buffer };

/** The part of undici's handler that we use. */
export interface Listener {
  onRequestStart(): void;
  onResponseStart(_: unknown, status: number, headers: Record<string, string | string[] | undefined>): void;
  onResponseData(_: unknown, chunk: Buffer): void;
  onResponseEnd(): void;
  onResponseError(_: unknown, error: Error): void;
}

interface Exchange {
  request: Request;
  listener: Listener;
}

export interface PlainSettings {
  origin: URL;
  socket: Partial<TcpNetConnectOpts>;
  idleMs: number;
  /** Gives a client of undici's on this socket. */
  readerOf(socket: Duplex): Dispatcher;
}

const SHARED_BUFFER = Buffer.allocUnsafe(64 * 1024);
const ASCII_LINE = /^[ -~]*$/;
const OWN_HEADER = /^(?:host|connection|keep-alive|content-length|transfer-encoding|expect|upgrade)$/i;

export const isPlainRequest = ({ headers, body }: Pick<Request, "headers" | "body">): boolean =>
  typeof body === "string" &&
  Object.keys(headers).every((name) => !OWN_HEADER.test(name) && ASCII_LINE.test(headers[name] ?? ""));

/** It has one socket in its life. */
export class PlainClient {
  readonly socket: Socket;
  readonly #settings: PlainSettings;
  readonly #idleTimer: NodeJS.Timeout;
  #open: Exchange | undefined;
  #replay: Duplex | undefined;

  constructor(settings: PlainSettings) {
    this.#settings = settings;
    const onread = { buffer: SHARED_BUFFER, callback: (size: number) => this.#read(size) };
    this.socket = connect({ port: Number(settings.origin.port || 80), ...settings.socket, noDelay: true, onread });
    this.#idleTimer = setTimeout(() => this.#open || this.socket.destroy(), settings.idleMs).unref();
    const fail = (error: Error) => this.#open?.listener.onResponseError(undefined, error);
    this.socket.on("error", (error) => (this.#replay ? this.#replay.destroy(error) : fail(error)));
    this.socket.on("close", () => {
      if (this.#replay) this.#replay.push(null);
      else fail(Object.assign(new Error("The socket was closed."), { code: "ECONNRESET" }));
    });
  }

  get hasGivenUp(): boolean {
    return this.#replay !== undefined;
  }

  dispatch(request: Request, listener: Listener): void {
    const { method, path, headers, body } = request;
    let head = `${method} ${path} HTTP/1.1\r\nhost: ${this.#settings.origin.host}\r\nconnection: keep-alive\r\n`;
    for (const name in headers) head += `${name}: ${headers[name]}\r\n`;
    this.#open = { request, listener };
    this.socket.write(`${head}content-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    listener.onRequestStart();
  }

  /** False pauses the socket. */
  #read(size: number): boolean {
    const open = this.#open;
    if (!open) {
      this.socket.destroy();
      return false;
    }
    const answer = this.#replay ? undefined : plainAnswerIn(SHARED_BUFFER.toString("latin1", 0, size));
    if (!answer) return this.#handOver(open, Buffer.from(SHARED_BUFFER.subarray(0, size)));
    this.#open = undefined;
    this.#idleTimer.refresh();
    open.listener.onResponseStart(undefined, answer.status, answer.headers);
    if (answer.body !== "") open.listener.onResponseData(undefined, Buffer.from(answer.body, "latin1"));
    open.listener.onResponseEnd();
    return true;
  }

  /** undici writes the request again, to nowhere. Only then is it given what has really come. */
  #handOver({ request, listener }: Exchange, bytes: Buffer): boolean {
    if (this.#replay) {
      this.#replay.push(bytes);
      return true;
    }
    const replay = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
    this.#replay = replay.on("error", () => {}).on("close", () => this.socket.destroy());
    const play = () => {
      replay.push(bytes);
      this.socket.resume();
    };
    this.#settings
      .readerOf(replay)
      .dispatch({ ...request, reset: true }, { ...listener, onRequestStart: () => queueMicrotask(play) });
    return false;
  }
}
