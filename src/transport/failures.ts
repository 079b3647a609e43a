import { cannotRun, codeOf, messageOf } from "../shared/errors.ts";
import { LIMITS } from "../shared/limits.ts";
import type { Target } from "../shared/target.ts";
import { reachOf } from "./addresses.ts";
import { ADDRESS_REFUSED } from "./lookup.ts";

/** Never logged: whoever sends waits, or gives up with an error of its own. */
export const OWN_TROUBLE = "out_of_resources";

export type FailureCode =
  | "connection_refused"
  | "connection_reset"
  | "stale_connection"
  | "timeout"
  | "dns_failed"
  | "unreachable"
  | "tls_untrusted"
  | "tls_failed"
  | "invalid_response"
  | "address_refused"
  | "network_error"
  | typeof OWN_TROUBLE;

/** Why no whole answer came. It is the handler's failure, so it is data and never thrown. */
export interface Failure {
  code: FailureCode;
  message: string;
}

const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)|CERT_UNTRUSTED/;

function refusedMessage({ origin, hostname }: Target): string {
  const check = `Nothing accepts connections at ${origin}. Check that the handler is running and on that port.`;
  if (reachOf(hostname) !== "loopback") return `${check} Inside a container it has to listen on 0.0.0.0.`;
  return `${check} Inside a container, localhost is the container itself: use host.docker.internal or the service's name.`;
}

export function describeFailure(error: Error, target: Target): Failure {
  // A connect that tried both address families fails with one error for each, and no message of its own.
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [error];
  const cause = causes.find((each) => codeOf(each) === "ECONNREFUSED") ?? causes[0];
  const code = codeOf(cause) ?? "";
  const detail = messageOf(cause).trim();

  const lack = causes.map(codeOf).find((each) => ["EMFILE", "ENFILE", "ENOBUFS", "ENOMEM"].includes(each ?? ""));
  if (lack) {
    const message = `Hookladder can't open a connection, as it is out of file descriptors or memory (${lack}). Raise "ulimit -n".`;
    return { code: OWN_TROUBLE, message };
  }
  if (code === ADDRESS_REFUSED) return { code: "address_refused", message: `Not sent: ${detail}.` };
  if (code === "ECONNREFUSED") return { code: "connection_refused", message: refusedMessage(target) };
  if (code === "UND_ERR_HEADERS_OVERFLOW") {
    return {
      code: "invalid_response",
      message: `The answer's headers are over the limit of ${LIMITS.answerHeaderBytes} bytes.`,
    };
  }
  // undici has no code of its own for this.
  if (code === "UND_ERR_SOCKET" && detail === "bad response") {
    return {
      code: "invalid_response",
      message:
        'The handler sent "100 Continue" unasked, which Hookladder can\'t read past. Send it only after "Expect: 100-continue".',
    };
  }
  if (["ECONNRESET", "EPIPE", "UND_ERR_SOCKET", "UND_ERR_RES_CONTENT_LENGTH_MISMATCH"].includes(code)) {
    const message =
      "The handler closed the connection before a whole answer. It may have crashed, or may expect https.";
    return { code: "connection_reset", message };
  }
  if (["ENOTFOUND", "EAI_AGAIN", "EAI_FAIL"].includes(code)) {
    return { code: "dns_failed", message: `The name ${target.hostname} doesn't resolve. Check its spelling.` };
  }
  if (["EHOSTUNREACH", "ENETUNREACH", "EADDRNOTAVAIL", "ETIMEDOUT"].includes(code)) {
    return { code: "unreachable", message: `There is no route to ${target.origin} (${code}).` };
  }
  if (UNTRUSTED.test(code)) {
    const message = `The certificate isn't trusted (${detail}). To trust it, set ca_file in the config to its PEM file.`;
    return { code: "tls_untrusted", message };
  }
  if (code === "ERR_SSL_WRONG_VERSION_NUMBER" || code === "ERR_SSL_PACKET_LENGTH_TOO_LONG") {
    return { code: "tls_failed", message: `${target.origin} doesn't speak TLS. Try http:// in place of https://.` };
  }
  if (/^(?:ERR_SSL|ERR_TLS|CERT_)/.test(code)) return { code: "tls_failed", message: `TLS failed: ${detail}` };
  if (error.name === "HTTPParserError") {
    return { code: "invalid_response", message: `The answer isn't valid HTTP: ${detail}` };
  }
  return { code: "network_error", message: detail || code };
}

export function throwIfOurs(failure: Failure | null): void {
  if (failure?.code === OWN_TROUBLE) throw cannotRun(failure.code, failure.message);
}

/** Failures that come only after the request has been handed over. */
export const AFTER_ARRIVAL = ["timeout", "connection_reset", "invalid_response"];
