// Ids begin with the time, since those that sort by age keep index inserts cheap however large the log grows.

import { createHash, randomUUID } from "node:crypto";
import type { IdKind } from "./gateway.ts";

export const timeInHex = () => Date.now().toString(16).padStart(12, "0");

/** A prefix and a version 7 UUID. */
export const uuidIds = (prefix: string): IdKind => ({
  pattern: `^${prefix}[0-9a-f-]{36}$`,
  make() {
    const time = timeInHex();
    return `${prefix}${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
  },
});

/** A prefix and 27 letters and digits. */
export const plainIds = (prefix: string): IdKind => ({
  pattern: `^${prefix}[0-9a-f]{27}$`,
  make: () => `${prefix}${timeInHex()}${randomUUID().replaceAll("-", "").slice(-15)}`,
});

/** The same for one payment every time: for the numbers and ids that a gateway would have made up. */
export const derivedHex = (...parts: (string | number)[]) => createHash("md5").update(parts.join(" ")).digest("hex");

export const derivedDigits = (id: string, length: number) =>
  BigInt(`0x1${derivedHex(id)}`)
    .toString()
    .slice(1, length + 1);

export const asUuid = (hex: string) => hex.padEnd(32, "0").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
