import { isUtf8 } from "node:buffer";
import type { FastifyRequest } from "fastify";
import { HookladderError } from "../../../shared/errors.ts";
import { MAX_KEY_LENGTH } from "./requests.ts";

export function idempotencyKeyOf({ headers }: FastifyRequest): string | undefined {
  const key = headers["idempotency-key"]?.toString();
  // Node reads a header as Latin-1.
  const bytes = Buffer.from(key ?? "", "latin1");
  if (isUtf8(bytes) && [...bytes.toString()].length <= MAX_KEY_LENGTH) return key || undefined;
  const rule = `Idempotency-Key must be UTF-8 text of at most ${MAX_KEY_LENGTH} characters.`;
  throw new HookladderError(400, "invalid_idempotency_key", rule);
}
