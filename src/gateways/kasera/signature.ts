import { createHmac } from "node:crypto";

export const EVENT_ID_HEADER = "Kasera-Event-Id";
export const SIGNATURE_HEADER = "Kasera-Signature-V1";
export const LEGACY_SIGNATURE_HEADER = "Kasera-Signature";

export interface Signatures {
  signature: string;
  legacySignature: string;
}

/** The secret in force, then the one that it replaced while that is still in its grace. */
export type Secrets = readonly [string, ...string[]];

const hmacHex = (secret: string, text: string) => createHmac("sha256", secret).update(text).digest("hex");

export const digestV1 = (secret: string, t: number | string, body: string) => hmacHex(secret, `${t}.${body}`);

export const unixSeconds = (ms: number) => Math.floor(ms / 1000);

export function sign(secrets: Secrets, t: number, body: string): Signatures {
  let signature = `t=${t}`;
  for (const secret of secrets) signature += `,v1=${digestV1(secret, t, body)}`;
  return { signature, legacySignature: hmacHex(secrets[0], body) };
}

export function webhookHeaders(eventId: string, signed: Signatures, userAgent: string): Record<string, string> {
  return {
    "Content-Type": "application/json",
    "User-Agent": userAgent,
    [EVENT_ID_HEADER]: eventId,
    [SIGNATURE_HEADER]: signed.signature,
    [LEGACY_SIGNATURE_HEADER]: signed.legacySignature,
  };
}
