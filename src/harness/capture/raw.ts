import { HTTPParser } from "http-parser-js";
import { headerValue } from "../../gateways/signing/rules.ts";
import { type Capture, captureOf, unreadable } from "./capture.ts";

/** A line that only looks blank also ends the headers. */
const END_OF_HEAD = /\r?\n[ \t]*\r?\n/;
const MOST_HEAD_BYTES = 64 * 1024;

function parse(bytes: Buffer) {
  const parser = new HTTPParser(HTTPParser.REQUEST);
  const seen = { url: "", headers: [] as string[], chunks: [] as Buffer[], isComplete: false };
  parser[HTTPParser.kOnHeadersComplete] = ({ url, headers }) => void Object.assign(seen, { url, headers });
  parser[HTTPParser.kOnBody] = (chunk, start, length) => {
    // The parser would walk backwards for ever.
    if (length < 0) throw unreadable("one of its chunks has a negative size");
    seen.chunks.push(chunk.subarray(start, start + length));
  };
  parser[HTTPParser.kOnMessageComplete] = () => {
    seen.isComplete = true;
  };
  const outcome: unknown = parser.execute(bytes);
  return { ...seen, error: outcome instanceof Error ? outcome : undefined };
}

/** An inspector often shows a chunked request with its chunks already joined. */
function unchunked(rest: Buffer): [body: Buffer, shortfall?: string] {
  if (!/^[\da-f]+(?:;.*)?\r?\n/i.test(rest.toString("latin1", 0, 200))) return [rest];
  const { chunks, isComplete } = parse(
    Buffer.concat([Buffer.from("POST / HTTP/1.1\nTransfer-Encoding: chunked\n\n"), rest, Buffer.from("\n\n")]),
  );
  return [Buffer.concat(chunks), isComplete ? undefined : "its last chunk is missing"];
}

export function readRaw(bytes: Buffer): Capture {
  const start = bytes.toString("latin1", 0, MOST_HEAD_BYTES);
  if (/^[^\n]*\r[^\n]/.test(start)) throw unreadable("its lines end in CR alone. Save it with LF or CRLF");
  const end = END_OF_HEAD.exec(start);
  if (!end) throw unreadable("it begins as an HTTP request, but no blank line stands between its headers and its body");
  const head = start.slice(0, end.index).replace(/ HTTP\/\d(?:\.\d)?[ \t]*(?=\r?\n|$)/, " HTTP/1.1");
  const { url, headers: flat, error } = parse(Buffer.from(`${head}\n\n`, "latin1"));
  if (error || !url) throw unreadable(`it begins as an HTTP request, but can't be read as one (${error?.message})`);
  const pairs = flat.flatMap((name, index): [string, string][] =>
    index % 2 === 0 ? [[name, flat[index + 1] ?? ""]] : [],
  );
  const header = (name: string) => headerValue(Object.fromEntries(pairs), name);
  const scheme = header("x-forwarded-proto") ?? (/^(?:localhost|127\.)/.test(header("host") ?? "") ? "http" : "https");
  const whole = url.startsWith("/") ? `${scheme}://${header("host") ?? "localhost"}${url}` : url;

  const rest = bytes.subarray(end.index + end[0].length);
  if (/chunked/i.test(header("transfer-encoding") ?? "")) return captureOf(whole, pairs, ...unchunked(rest));
  const length = Number(header("content-length") || Number.NaN);
  // An editor's last newline is no part of the body. Anything more means that the length is the one that is wrong.
  const hasOnlySpaceAfter = length >= 0 && rest.subarray(length).toString().trim() === "";
  return captureOf(whole, pairs, hasOnlySpaceAfter ? rest.subarray(0, length) : rest);
}
