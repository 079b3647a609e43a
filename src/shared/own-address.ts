import type { AddressInfo } from "node:net";
import { cannotRun, codeOf, type HookladderError, messageOf } from "./errors.ts";

export const DEFAULT_PORT = 7733;

/** The URL at which this machine reaches one of its own servers. */
export function localUrl({ address, family, port }: AddressInfo): string {
  if (address === "0.0.0.0" || address === "::") return `http://127.0.0.1:${port}`;
  return `http://${family === "IPv6" ? `[${address}]` : address}:${port}`;
}

export function explainListenFailure(error: unknown, host: string, port: number): HookladderError {
  if (codeOf(error) === "EADDRINUSE") {
    return cannotRun("port_in_use", `Port ${port} is in use. Stop what listens there, or choose another with --port.`);
  }
  return cannotRun("cannot_listen", `Can't listen on ${host}, port ${port}: ${messageOf(error)}`);
}
