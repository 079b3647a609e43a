import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";

const sha256 = (text: string) => createHash("sha256").update(text).digest();

export const isSameSecret = (a: string, b: string) => timingSafeEqual(sha256(a), sha256(b));

export const bearerOf = ({ authorization }: IncomingHttpHeaders) =>
  /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1] ?? "";

/** `pair` is `user:password`. */
export const basicAuthorization = (pair: string) => `Basic ${Buffer.from(pair).toString("base64")}`;

/** The user name of Basic authentication. */
export function basicKeyOf({ authorization = "" }: IncomingHttpHeaders): string {
  const [, encoded = ""] = /^Basic +(\S+)$/i.exec(authorization) ?? [];
  return Buffer.from(encoded, "base64")
    .toString()
    .replace(/:[^:]*$/, "");
}
