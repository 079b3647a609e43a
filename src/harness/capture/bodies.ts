// What a body may have been before something touched it.
import { parsedOrUndefined } from "../../shared/json.ts";

export interface OtherBody {
  cause: "body_whitespace" | "body_reserialised";
  body: string;
  /** Goes on from "It verifies". */
  how: string;
}

/** By token, since parsing would lose the spelling of numbers and the order of keys that look like numbers. */
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/gs;
/** Indenting costs depth times size. */
const MOST_DEPTH = 64;

const LAYOUTS = [
  { how: "compact", indent: "", comma: ",", colon: ":" },
  { how: "with a space after each comma and colon", indent: "", comma: ", ", colon: ": " },
  { how: "indented by two spaces", indent: "  ", comma: ",", colon: ": " },
  { how: "indented by four spaces", indent: "    ", comma: ",", colon: ": " },
  { how: "indented by tabs", indent: "\t", comma: ",", colon: ": " },
];

const hexOf = (character: string) => character.charCodeAt(0).toString(16).padStart(4, "0");
const escaping =
  (pattern: RegExp, isUpper = false) =>
  (text: string) =>
    text.replace(pattern, (each) => `\\u${isUpper ? hexOf(each).toUpperCase() : hexOf(each)}`);

/** PHP escapes the first two, Python the second, and Go and Rails the third. */
const ESCAPES: [how: string, ...ways: ((text: string) => string)[]][] = [
  ["slashes", (text) => text.replaceAll("/", "\\/")],
  ["non-ASCII characters", escaping(/[^\0-\x7f]/g), escaping(/[^\0-\x7f]/g, true)],
  ["&, < and >", escaping(/[&<>\u2028\u2029]/g), escaping(/[&<>]/g, true)],
];

function laidOut(tokens: string[], { indent, comma, colon }: (typeof LAYOUTS)[number]): string {
  let depth = 0;
  const lineBreak = () => indent && `\n${indent.repeat(Math.min(depth, MOST_DEPTH))}`;
  const [opens, closes] = [
    (token = "") => token === "{" || token === "[",
    (token = "") => token === "}" || token === "]",
  ];
  return tokens
    .map((token, index) => {
      depth += Number(opens(token)) - Number(closes(token));
      if (opens(token)) return closes(tokens[index + 1]) ? token : token + lineBreak();
      if (closes(token)) return opens(tokens[index - 1]) ? token : lineBreak() + token;
      return token === "," ? comma + lineBreak() : token === ":" ? colon : token;
    })
    .join("");
}

function* rewritings(body: string): Generator<OtherBody> {
  if (parsedOrUndefined(body) === undefined) {
    const written = String(new URLSearchParams(body));
    yield { cause: "body_reserialised", body: written, how: "as a form with + for each space" };
    yield {
      cause: "body_reserialised",
      body: written.replaceAll("+", "%20"),
      how: "as a form with %20 for each space",
    };
    return;
  }
  const tokens = (body.match(JSON_TOKEN) ?? []).map((token) =>
    token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : token,
  );
  for (const layout of LAYOUTS) {
    let forms = [{ text: laidOut(tokens, layout), escaped: [] as string[] }];
    for (const [name, ...ways] of ESCAPES)
      forms = forms.flatMap((form) => [
        form,
        ...ways
          .map((way) => ({ text: way(form.text), escaped: [...form.escaped, name] }))
          .filter(({ text }) => text !== form.text),
      ]);
    for (const { text, escaped } of forms) {
      const how = `as JSON that is ${layout.how.replace(/^with/, "on one line, with")}, with ${escaped.length > 0 ? escaped.join(" and ") : "nothing"} escaped`;
      yield { cause: "body_reserialised", body: text, how };
      yield { cause: "body_reserialised", body: `${text}\n`, how: `${how}, and a newline at its end` };
    }
  }
}

export function* otherBodies(bytes: Buffer): Generator<OtherBody> {
  const body = bytes.toString();
  const spaced = {
    "without the last newline of its body": body.replace(/\r?\n$/, ""),
    "without the white space round its body": body.trim(),
    "with a newline at the end of its body": `${body}\n`,
    "with CRLF at the end of its body": `${body}\r\n`,
    "with LF for each CRLF in its body": body.replaceAll("\r\n", "\n"),
    "with LF for each CRLF in its body, and none at the end": body.trim().replaceAll("\r\n", "\n"),
    "with LF for each CR in its body": body.replaceAll("\r", "\n"),
    "without the spaces at the ends of its body's lines": body
      .split("\n")
      .map((line) => line.trimEnd())
      .join("\n"),
    "with CRLF for each LF in its body": body.replace(/\r?\n/g, "\r\n"),
  };
  for (const [how, other] of Object.entries(spaced)) yield { cause: "body_whitespace", body: other, how };
  yield* rewritings(body.trim());
  yield {
    cause: "body_reserialised",
    body: body.normalize("NFC"),
    how: "when the accents in its body are joined to their letters again",
  };
  yield {
    cause: "body_reserialised",
    body: bytes.toString("latin1"),
    how: "when its body is turned from Latin-1 back into UTF-8",
  };
  yield {
    cause: "body_reserialised",
    body: Buffer.from(body, "latin1").toString(),
    how: "when its body isn't decoded as Latin-1 on the way",
  };
}
