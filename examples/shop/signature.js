import { createHmac, timingSafeEqual } from "node:crypto";

/** `header` is Kasera-Signature-V1, and `body` the raw bytes. */
export function isAuthentic(secret, header = "", body = "") {
  const t = /^t=(\d+),/.exec(header)?.[1];
  if (!t || Math.abs(Date.now() / 1000 - Number(t)) > 300) return false;
  const expected = createHmac("sha256", secret).update(`${t}.`).update(body).digest();
  // For a day after a rotation there are two entries.
  return [...header.matchAll(/,v1=([0-9a-f]{64})(?=,|$)/g)].some(([, hex]) =>
    timingSafeEqual(Buffer.from(hex, "hex"), expected),
  );
}
