import { createHash, timingSafeEqual } from "node:crypto";

/** A request that is the sender's fault, answered with a 4xx. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function parseObject(rawBody) {
  try {
    const body = JSON.parse(rawBody);
    if (body && typeof body === "object") return body;
  } catch {}
  throw new Refusal(400, "the body is not a JSON object");
}

const digest = (text) => createHash("sha256").update(text).digest();

/** Compares digests, because timingSafeEqual throws on unequal lengths. */
export function sameSecret(given, expected) {
  return typeof given === "string" && timingSafeEqual(digest(given), digest(expected));
}
