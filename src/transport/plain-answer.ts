// The everyday answer: whole in one read, and framed in the simplest way. This is no parser of HTTP. Whatever it
// doesn't know for certain, it leaves to one.

export interface PlainAnswer {
  status: number;
  headers: Record<string, string>;
  /** In Latin-1, so each character is a byte. */
  body: string;
}

const HEAD = /^HTTP\/1\.1 [245]\d\d [ -~]*(?:\r\n[\w-]+: [ -~]*)*\r\n\r\n/;
/** Those that say how to read the body, or what becomes of the connection. */
const TELLING = /\r\n(content-(?:length|type|encoding)|transfer-encoding|connection|location): ([ -~]*)/gi;
const ONE_CHUNK = /^(?:([1-9a-f][\da-f]*)\r\n(.*)\r\n)?0\r\n\r\n$/is;

function bodyOf(status: number, headers: PlainAnswer["headers"], rest: string): string | undefined {
  const { "content-length": length, "transfer-encoding": coding } = headers;
  if (status === 204) return rest === "" && !coding && (length ?? "0") === "0" ? "" : undefined;
  if (coding === undefined) return length === String(rest.length) ? rest : undefined;
  const [isChunked, size = "0", chunk = ""] =
    (coding === "chunked" && length === undefined && ONE_CHUNK.exec(rest)) || [];
  return isChunked && Number.parseInt(size, 16) === chunk.length ? chunk : undefined;
}

function read(text: string): PlainAnswer | undefined {
  const head = HEAD.exec(text)?.[0];
  if (head === undefined) return undefined;
  const headers: PlainAnswer["headers"] = {};
  for (let match = TELLING.exec(head); match; match = TELLING.exec(head)) {
    const name = match[1]?.toLowerCase() ?? "";
    headers[name] = name in headers ? "repeated" : (match[2] ?? "");
  }
  const { connection = "keep-alive" } = headers;
  if (connection.toLowerCase() !== "keep-alive" || Object.values(headers).includes("repeated")) return undefined;
  const status = Number(head.slice(9, 12));
  const body = bodyOf(status, headers, text.slice(head.length));
  return body === undefined ? undefined : { status, headers, body };
}

let lastText = "";
let lastAnswer: PlainAnswer | undefined;

/** A handler's answers differ only in their date, so most are the same as the last. */
export function plainAnswerIn(text: string): Readonly<PlainAnswer> | undefined {
  if (text !== lastText) [lastText, lastAnswer] = [text, read(text)];
  return lastAnswer;
}
