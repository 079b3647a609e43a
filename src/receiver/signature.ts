import { createHmac, timingSafeEqual } from "node:crypto";

export const SIGNATURE_HEADER = "Kasera-Signature-V1";

const TOLERANCE_SECONDS = 300;

/** Checks a `Kasera-Signature-V1` header against the body's bytes as they arrived. Gives the reason to refuse, if any. */
export function signatureProblem(
  header: string | null,
  body: Buffer,
  secret: string,
  nowSeconds: number,
): string | undefined {
  const entries = (header ?? "").split(",");
  const t = entries.find((entry) => /^t=\d{1,12}$/.test(entry))?.slice(2);
  if (t === undefined) return "no signature with a timestamp";
  if (Math.abs(nowSeconds - Number(t)) > TOLERANCE_SECONDS) return "the timestamp is over five minutes off";

  const expected = createHmac("sha256", secret).update(`${t}.`).update(body).digest();
  // During a rotation there are two entries, and ours may be either. timingSafeEqual throws on a wrong length.
  const matches = entries
    .filter((entry) => /^v1=[0-9a-f]{64}$/.test(entry))
    .some((entry) => timingSafeEqual(Buffer.from(entry.slice(3), "hex"), expected));
  return matches ? undefined : "no signature matches the secret";
}
