import { createHmac, timingSafeEqual } from "node:crypto";

const TOLERANCE_SECONDS = 300;
const { SECRET } = process.env;

export function isSigned(headers, body) {
  const entries = (headers["kasera-signature-v1"] ?? "").split(",");
  const timestamp = entries.find((entry) => /^t=\d+$/.test(entry))?.slice(2);
  if (!SECRET || !timestamp || Math.abs(Date.now() / 1000 - Number(timestamp)) > TOLERANCE_SECONDS) return false;
  const expected = createHmac("sha256", SECRET).update(`${timestamp}.`).update(body).digest();
  return entries
    .filter((entry) => /^v1=[0-9a-f]{64}$/.test(entry))
    .some((entry) => timingSafeEqual(Buffer.from(entry.slice(3), "hex"), expected));
}
