import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";

const sha256 = (text: string) => createHash("sha256").update(text).digest();

export const isSameSecret = (a: string, b: string) => timingSafeEqual(sha256(a), sha256(b));

export const bearerOf = ({ authorization }: IncomingHttpHeaders) =>
  /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1] ?? "";
