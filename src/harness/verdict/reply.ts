// What a handler's answer says to a person.

import { Parser } from "htmlparser2";
import { excerpt } from "../../shared/text.ts";
import type { Answer } from "../../transport/answer.ts";

export type Reply = Answer & {
  acknowledged: boolean;
  /** The error that a 2xx page shows in place of an answer. */
  fatalError?: string;
};

/** Acknowledged, and not by a script that died after its status had been sent. */
export const isTaken = ({ acknowledged, fatalError }: Reply) => acknowledged && !fatalError;

const UNSEEN = new Set(["script", "style", "template", "svg", "noscript"]);
const INLINE = new Set(["a", "b", "i", "em", "strong", "span", "code", "small", "abbr", "u", "font"]);
/** A heading alone is seldom the reason, so text is gathered up to about a sentence. */
const ENOUGH_CHARACTERS = 30;

export const isPage = (body: string | null) => /<(?:!doctype|html|head|body)[\s>]/i.test(body?.slice(0, 2000) ?? "");

/** A page's title, and its blocks of visible text. Those in a table are marked, since error pages list settings there. */
function readPage(html: string) {
  const blocks = [{ text: "", isInTable: false }];
  const open: string[] = [];
  let title = "";
  const endBlock = (name: string) => INLINE.has(name) || blocks.push({ text: "", isInTable: open.includes("table") });
  new Parser({
    onopentag: (name) => open.push(name) && endBlock(name),
    onclosetag: (name) => open.pop() && endBlock(name),
    ontext(text) {
      const block = blocks.at(-1);
      if (open.some((name) => UNSEEN.has(name)) || !block) return;
      if (open.at(-1) === "title") title += text;
      else block.text += text;
    },
  }).end(html);
  const tidied = blocks.map((block) => ({ ...block, text: excerpt(block.text, 400) }));
  return { title: excerpt(title), blocks: tidied.filter(({ text }) => text !== "") };
}

/** A page as its title and first visible text, and anything else as it is. */
export function gistOf(body: string | null): string {
  if (!body || !(isPage(body) || /^\s*<\w/.test(body))) return excerpt(body ?? "", 300);
  const { title, blocks } = readPage(body);
  let first = "";
  for (const { text, isInTable } of blocks.filter(({ text }) => text !== title)) {
    if (first.length >= ENOUGH_CHARACTERS || (first && isInTable)) break;
    first += ` ${text}`;
  }
  return excerpt([title, first.trim()].filter(Boolean).join(": "), 300) || "a page with no text";
}

/** As PHP and Python print an error that ended the script. Once output has begun, the status stays 200. */
const FATAL = /\b(?:Fatal|Parse) error ?: .{1,600}? on line \d+|Traceback \(most recent call last\):.{0,300}/s;

export function fatalErrorIn(body: string | null): string | undefined {
  if (!body || !/(?:Fatal|Parse) error|Traceback/.test(body)) return undefined;
  const text = body.includes("<")
    ? readPage(body)
        .blocks.map((block) => block.text)
        .join(" ")
    : body;
  const [found] = FATAL.exec(text) ?? /\b(?:Fatal|Parse) error ?: .{0,300}/s.exec(text) ?? [];
  return found && excerpt(found, 300);
}

export function describeAnswer({ status, error, location, body }: Answer): string {
  if (error) return excerpt(error.message, 400);
  return [status, location && `Location: ${excerpt(location)}`, gistOf(body)].filter(Boolean).join("  ");
}
