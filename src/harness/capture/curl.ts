// A curl command is only read. Nothing in it is run or expanded, and no file that it names is opened.

import { isUtf8 } from "node:buffer";
import { parseArgs } from "node:util";
import { split } from "shlex";
import { FORM_BODY } from "../../gateways/signing/formats.ts";
import { headerValue } from "../../gateways/signing/rules.ts";
import { basicAuthorization } from "../../shared/credentials.ts";
import { type Capture, captureOf, unreadable } from "./capture.ts";

const PIECE = /\$'[^'\\]*(?:\\.[^'\\]*)*'|'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*"|\\\r\n|\\.|\s+|\$|[^\s'"\\$]+/gsy;

const MOST_PIECES = 20_000;
const LONGEST_MIB = 2;

const many = { type: "string", multiple: true } as const;
const DATA_FLAGS = ["data", "data-raw", "data-binary", "data-ascii", "json"];
const OPTIONS = {
  ...Object.fromEntries([...DATA_FLAGS, "url", "max-time", "connect-timeout"].map((name) => [name, many])),
  data: { ...many, short: "d" },
  header: { ...many, short: "H" },
  request: { ...many, short: "X" },
  "user-agent": { ...many, short: "A" },
  user: { ...many, short: "u" },
  cookie: { ...many, short: "b" },
  referer: { ...many, short: "e" },
  form: { ...many, short: "F" },
  "data-urlencode": many,
};

function textOf(piece: string): string {
  // Within double quotes a shell also takes the backslash off these two, and shlex doesn't.
  const [text = ""] = split(
    piece.startsWith('"') ? piece.replace(/\\(.)/gs, (whole, next) => ("$`".includes(next) ? next : whole)) : piece,
  );
  const bytes = Buffer.from(text, "latin1");
  const isSpeltInBytes =
    /^\$'.*\\(?:x[89a-f]|[23]\d\d)/is.test(piece) && bytes.toString("latin1") === text && isUtf8(bytes);
  return isSpeltInBytes ? bytes.toString() : text;
}

/** shlex is given one quoted piece at a time, since it would apply a later piece's escapes to the earlier ones too. */
function wordsOf(command: string): string[] {
  const words: string[][] = [[]];
  let read = 0;
  let pieces = 0;
  for (const [piece] of command.matchAll(PIECE)) {
    if (++pieces > MOST_PIECES)
      throw unreadable(`it is a curl command of more than ${MOST_PIECES} words and quoted parts`);
    read += piece.length;
    if (/^[|;>]|^&&/.test(piece)) return words.filter((word) => word.length > 0).map((word) => word.join(""));
    if (/^\s/.test(piece)) words.push([]);
    else if (!/^\\[\r\n]/.test(piece)) words.at(-1)?.push(textOf(piece));
  }
  if (read < command.trimEnd().length)
    throw unreadable("it is a curl command with a quote that isn't closed. Was it cut short?");
  return words.filter((word) => word.length > 0).map((word) => word.join(""));
}

export function readCurl(command: string): Capture {
  if (command.length > LONGEST_MIB * 1024 * 1024)
    throw unreadable(`it is a curl command over the limit of ${LONGEST_MIB} MiB`);
  if (/^\S+ \^"|" [\^`]\r?\n/.test(command)) throw unreadable('it is quoted for Windows. Use "Copy as cURL (bash)"');
  const args = wordsOf(command).slice(1);

  const { tokens, positionals } = parseArgs({
    args,
    options: OPTIONS,
    strict: false,
    tokens: true,
    allowPositionals: true,
  });
  const given = tokens.flatMap((token) =>
    token.kind === "option" ? [{ name: token.name, value: token.value ?? "" }] : [],
  );
  const valuesOf = (...names: string[]) => given.filter(({ name }) => names.includes(name)).map(({ value }) => value);
  const indirect = given.find(
    ({ name, value }) =>
      ["form", "data-urlencode"].includes(name) ||
      (DATA_FLAGS.includes(name) && name !== "data-raw" && value.startsWith("@")),
  );
  if (indirect) throw unreadable(`its --${indirect.name} doesn't hold the body's own bytes. Give them with --data-raw`);

  const pairs = valuesOf("header").flatMap((line): [string, string][] => {
    const colon = line.indexOf(":", 1);
    return colon < 0 ? [] : [[line.slice(0, colon).trim(), line.slice(colon + 1).trim()]];
  });
  const implied = {
    "Content-Type": valuesOf("json").length > 0 ? "application/json" : FORM_BODY.contentType,
    "User-Agent": valuesOf("user-agent")[0],
    Authorization: valuesOf("user").map(basicAuthorization)[0],
  };
  for (const [name, value] of Object.entries(implied))
    if (value && headerValue(Object.fromEntries(pairs), name) === undefined) pairs.push([name, value]);
  const urls = [...valuesOf("url"), ...positionals];
  return captureOf(
    urls.find((url) => /^https?:/.test(url)) ?? `http://${urls[0] ?? "localhost"}`,
    pairs,
    Buffer.from(valuesOf(...DATA_FLAGS).join("&")),
  );
}
