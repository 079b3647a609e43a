import { asText } from "../../gateways/signing/formats.ts";
import { valueAt } from "../../shared/paths.ts";
import { counted, excerpt } from "../../shared/text.ts";
import { type Capture, captureOf, unreadable } from "./capture.ts";

const LISTED = 50;

const listAt = (tree: unknown, path: string): unknown[] => {
  const value = valueAt(tree, path);
  return Array.isArray(value) ? value : [];
};
const textAt = (tree: unknown, path: string) => asText(valueAt(tree, path));
const pairsAt = (tree: unknown, path: string) =>
  listAt(tree, path).map((each): [string, string] => [textAt(each, "name"), textAt(each, "value")]);

function bodyOf(entry: unknown): Buffer {
  const text =
    textAt(entry, "request.postData.text") || String(new URLSearchParams(pairsAt(entry, "request.postData.params")));
  return Buffer.from(text, textAt(entry, "request.postData.encoding") === "base64" ? "base64" : "utf8");
}

/** `chosen` counts the file's requests from 1. Without it, the one request that has a body is taken. */
export function readHar(har: unknown, chosen: number | undefined): Capture {
  const entries = listAt(har, "log.entries");
  const withBodies = entries.flatMap((entry, index) => (valueAt(entry, "request.postData") ? [index + 1] : []));
  if (withBodies.length === 0) throw unreadable("it is a HAR file, and none of its requests has a body");
  const number = chosen ?? (withBodies.length === 1 ? withBodies[0] : undefined);
  if (number === undefined || !withBodies.includes(number)) {
    const lineOf = (each: number) =>
      ["startedDateTime", "request.method", "request.url"].map((path) =>
        excerpt(textAt(entries[each - 1], path).split("?")[0] ?? "", 100),
      );
    const lines = withBodies.slice(0, LISTED).map((each) => `  ${each}  ${lineOf(each).join("  ")}`);
    const more = withBodies.length > LISTED ? [`  and ${withBodies.length - LISTED} more`] : [];
    throw unreadable(
      [
        `it has ${counted(withBodies.length, "request")} with a body. Pick one with --request N:`,
        ...lines,
        ...more,
      ].join("\n"),
    );
  }
  const entry = entries[number - 1];
  return captureOf(textAt(entry, "request.url"), pairsAt(entry, "request.headers"), bodyOf(entry));
}
