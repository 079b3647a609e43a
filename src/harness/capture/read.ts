import { createReadStream } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { badInput, codeOf, messageOf } from "../../shared/errors.ts";
import { parsedOrUndefined } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { valueAt } from "../../shared/paths.ts";
import { excerpt } from "../../shared/text.ts";
import { type Capture, unreadable } from "./capture.ts";
import { readCurl } from "./curl.ts";
import { readHar } from "./har.ts";
import { readRaw } from "./raw.ts";

const EXPECTED =
  "Expected a raw HTTP request with its first line (POST /webhook HTTP/1.1), a curl command, or a HAR file";

/** A file's bytes, or those of standard input for `-`. */
export async function readBytes(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > LIMITS.captureBytes)
        throw new Error(`it is over the limit of ${LIMITS.captureBytes / 1024 / 1024} MiB`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw badInput(
      `Can't read ${path}: ${codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error)}`,
      "invalid_file",
    );
  }
  return Buffer.concat(chunks);
}

function recognise(given: Buffer, chosen: number | undefined): Capture {
  if (given.length > LIMITS.captureBytes)
    throw unreadable(`it is over the limit of ${LIMITS.captureBytes / 1024 / 1024} MiB`);
  const whole = legacyHookDecode(given, "utf-8");
  const text = whole.trimStart();
  if (text.startsWith("{")) {
    const json = parsedOrUndefined(text);
    if (valueAt(json, "log.entries")) return readHar(json, chosen);
    throw unreadable(
      `${json === undefined ? "it is JSON that is damaged or cut short" : "it looks like a body alone. Put the request's first line, its headers and a blank line before it"}. ${EXPECTED}`,
    );
  }
  if (chosen !== undefined) throw unreadable("it is no HAR file, so there is no request to pick");
  if (/^(?:\$ )?curl(?:\.exe)?\s/.test(text)) return readCurl(text.replace(/^\$ /, ""));
  const [firstLine] = /^[A-Z]+ \S+ HTTP\/\d/.exec(text) ?? [];
  if (!firstLine)
    throw unreadable(
      `${text ? `it begins with "${excerpt(text.slice(0, 200).split(/\s/)[0] ?? "", 12)}"` : "it is empty"}. ${EXPECTED}`,
    );
  // The body keeps the file's own bytes, unless the whole file was saved as UTF-16.
  const at = given.indexOf(firstLine);
  return readRaw(at < 0 ? Buffer.from(text) : given.subarray(at));
}

export function parseCapture(bytes: Buffer, name: string, chosen?: number): Capture {
  try {
    return recognise(bytes, chosen);
  } catch (error) {
    throw codeOf(error) === "invalid_capture"
      ? unreadable(`Can't use ${name} as a capture: ${messageOf(error)}${messageOf(error).includes("\n") ? "" : "."}`)
      : error;
  }
}

export const readCapture = async (path: string, chosen?: number) =>
  parseCapture(await readBytes(path), path === "-" ? "standard input" : path, chosen);
