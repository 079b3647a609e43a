import type { FastifyError, FastifyReply } from "fastify";
import type { Refusal } from "../control/responses.ts";
import { HookladderError } from "../shared/errors.ts";
import { LIMITS } from "../shared/limits.ts";
import type { ServerLog } from "./settings.ts";

/** Undefined for an error that is our own fault. */
function asRefusal(error: FastifyError | HookladderError): HookladderError | undefined {
  if (error instanceof HookladderError) return error;
  if (error.code === "FST_ERR_CTP_BODY_TOO_LARGE") {
    return new HookladderError(413, "body_too_large", `The body is over the limit of ${LIMITS.requestBytes} bytes.`);
  }
  const status = error.statusCode ?? 500;
  return status < 500 ? new HookladderError(status, "bad_request", error.message) : undefined;
}

export function refusalFor(error: FastifyError | HookladderError, log: ServerLog): HookladderError {
  const refusal = asRefusal(error);
  if (!refusal) log.error(error.stack ?? error.message);
  return refusal ?? new HookladderError(500, "internal", `Hookladder itself failed: ${error.message}`);
}

/** Answers in the control API's error envelope. */
export function sendRefusal(reply: FastifyReply, { status, code, message, fields }: HookladderError): void {
  const { id } = reply.request;
  const body: Refusal = { error: { code, message, fields, request_id: id } };
  void reply.code(status).header("X-Request-Id", id).type("application/json").send(body);
}
