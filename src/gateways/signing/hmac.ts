// HMAC (RFC 2104) from two one-shot hashes. Setting up `createHmac` for each request was a sixth of a drain's time.
import { hash } from "node:crypto";

export type Hmac = (text: string, encoding: "hex" | "base64") => string;

const BLOCK_BYTES = { sha1: 64, sha256: 64, sha512: 128 };

export type HashName = keyof typeof BLOCK_BYTES;

/** Shared, since nothing here waits. It grows to the longest text so far. */
let scratch = Buffer.alloc(4096);

function afterPad(pad: Buffer, text: string, encoding: "utf8" | "latin1"): Buffer {
  // A UTF-16 unit takes at most three bytes.
  const most = pad.length + text.length * 3;
  if (scratch.length < most) scratch = Buffer.alloc(most);
  scratch.set(pad);
  return scratch.subarray(0, pad.length + scratch.write(text, pad.length, encoding));
}

export function hmacUnder(name: HashName, key: Buffer): Hmac {
  const block = Buffer.alloc(BLOCK_BYTES[name]);
  block.set(key.length > block.length ? hash(name, key, "buffer") : key);
  const padded = (mask: number) => Buffer.from(block.map((byte) => byte ^ mask));
  const [inner, outer] = [padded(0x36), padded(0x5c)];
  return (text, encoding) =>
    hash(name, afterPad(outer, hash(name, afterPad(inner, text, "utf8"), "binary"), "latin1"), encoding);
}
