import { brotliDecompressSync, constants, unzipSync } from "node:zlib";
import type { Answer } from "./answer.ts";

/** Even a small compressed body can stand for a huge one. */
const MOST_DECOMPRESSED_BYTES = 32 * 1024 * 1024;

/** The start of an answer's body as text. It may have been cut off, and may not be what its headers say. */
export function textOf(bytes: Buffer, headers: Answer["headers"] = {}, keptBytes: number): string {
  const charset = /charset="?([\w-]+)/i.exec(String(headers["content-type"]))?.[1];
  const coding = String(headers["content-encoding"]).toLowerCase();
  try {
    const limit = { maxOutputLength: MOST_DECOMPRESSED_BYTES };
    const plain =
      coding === "br"
        ? brotliDecompressSync(bytes, { ...limit, finishFlush: constants.BROTLI_OPERATION_FLUSH })
        : coding === "gzip" || coding === "deflate"
          ? unzipSync(bytes, { ...limit, finishFlush: constants.Z_SYNC_FLUSH })
          : bytes;
    return charset && !/^utf-?8$/i.test(charset)
      ? new TextDecoder(charset).decode(plain.subarray(0, keptBytes))
      : plain.toString("utf8", 0, keptBytes);
  } catch {
    return bytes.toString("utf8", 0, keptBytes);
  }
}
