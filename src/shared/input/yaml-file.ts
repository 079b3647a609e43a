import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import type * as z from "zod";
import { badInput, codeOf, type HookladderError, messageOf } from "../errors.ts";
import { withinLimits } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { check, type Problem } from "./validate.ts";
import { expandVariables } from "./variables.ts";

interface Mistake {
  offset: number;
  message: string;
}

const SYNTAX_HINTS: Partial<Record<string, string>> = {
  MULTIPLE_DOCS: "a file holds one YAML document; move this one to its own file",
  MULTILINE_IMPLICIT_KEY: "this isn't a key and a value; put a space after the colon, and check the indentation",
  BLOCK_AS_IMPLICIT_KEY:
    'a key stands inside a value; check the indentation of the next line, or quote a value that has ": " in it',
};

function readText(path: string): string {
  try {
    if (statSync(path).size > LIMITS.fileBytes) throw new Error(`it is over the limit of ${LIMITS.fileBytes} bytes`);
    // YAML counts a lone CR as a line break, and the parser doesn't.
    return legacyHookDecode(readFileSync(path), "utf-8").replace(/\r\n?/g, "\n");
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error);
    throw badInput(`Can't read ${path}: ${cause}`, "invalid_file");
  }
}

/** A YAML or JSON file that can point at the line and column of whatever is wrong with it. */
export class YamlFile {
  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  /** With `hasPlaceholders`, `{name}` is meant as text, where YAML reads a mapping. With `text`, `path` is only a name. */
  constructor(
    readonly path: string,
    { hasPlaceholders, text }: { hasPlaceholders?: boolean; text?: string } = {},
  ) {
    this.#text = text ?? readText(path);
    // Every scalar stays text until its field reads it: YAML's own typing makes 150 of 150.000 and 123 of 00123.
    const options = { schema: "failsafe", customTags: ["null" as const], merge: true, prettyErrors: false };
    this.#document = parseDocument(this.#text, { ...options, lineCounter: this.#lines, logLevel: "error" });
    const overflow = this.#document.errors.find(({ code }) => code === "RESOURCE_EXHAUSTION");
    if (overflow) throw badInput(`${path} is nested more than ${LIMITS.jsonDepth} deep.`, "too_deep");
    const mistakes = [
      ...(hasPlaceholders ? this.#barePlaceholders() : []),
      ...this.#misreadValues(),
      ...this.#syntaxErrors(),
    ];
    if (mistakes.length > 0) throw this.#refusal(mistakes.slice(0, 1));
  }

  /** Replaces `${NAME}` in the values for which `wanted` holds. It gets the keys that lead to each. */
  expandVariables(env: NodeJS.ProcessEnv, wanted: (keys: string[]) => boolean): void {
    visit(this.#document, {
      Scalar: (role, node, ancestors) => {
        const keys = ancestors.filter(isPair).map(({ key }) => String(key));
        if (role === "key" || typeof node.value !== "string" || !wanted(keys)) return;
        try {
          node.value = expandVariables(node.value, env);
        } catch (error) {
          throw this.#refusal([{ offset: node.range?.[0] ?? 0, message: messageOf(error) }]);
        }
      },
    });
  }

  /**
   * Gives the values below `path` the types that JSON would, unless they are quoted or would lose a digit.
   * With `under`, only those that are also below a key of that name.
   */
  typeValues(path: Problem["path"], under?: string): void {
    const node = this.#document.getIn(path, true);
    if (!isNode(node)) return;
    visit(node, {
      Scalar(role, scalar, ancestors) {
        if (under && !ancestors.some((each) => isPair(each) && String(each.key) === under)) return;
        const { type, value } = scalar;
        if (role === "key" || type !== "PLAIN" || typeof value !== "string") return;
        if (/^(?:true|false)$/i.test(value)) scalar.value = value.toLowerCase() === "true";
        else if (Number.isFinite(Number(value)) && String(Number(value)) === value) scalar.value = Number(value);
      },
    });
  }

  read<T extends z.ZodType>(schema: T): z.output<T> {
    const result = check(schema, withinLimits(this.#contents() ?? {}, this.path, LIMITS.fileBytes));
    if ("problems" in result) throw this.refuse(result.problems);
    return result.value;
  }

  lineOf(path: Problem["path"]): number {
    return this.#lines.linePos(this.#offsetOf(path, false)).line;
  }

  refuse(problems: Problem[]): HookladderError {
    return this.#refusal(
      problems.slice(0, 10).map(({ path, cause, isKey }) => ({
        offset: this.#offsetOf(path, isKey ?? false),
        message: `${path.findLast((part) => typeof part === "string") ?? "the file"}: ${cause}`,
      })),
    );
  }

  #contents(): unknown {
    try {
      // It counts the anchor itself as a use.
      return this.#document.toJS({ maxAliasCount: LIMITS.yamlAliases + 1 });
    } catch (error) {
      const cause = /Excessive alias count/.test(messageOf(error))
        ? `they are used more often than the limit of ${LIMITS.yamlAliases}`
        : messageOf(error);
      throw badInput(`${this.path}: can't expand its YAML aliases: ${cause}`, "invalid_file");
    }
  }

  #syntaxErrors(): Mistake[] {
    return this.#document.errors.map(({ code, pos, message }) => ({
      offset: pos[0],
      message: SYNTAX_HINTS[code] ?? message,
    }));
  }

  #barePlaceholders(): Mistake[] {
    const mistakes: Mistake[] = [];
    visit(this.#document, {
      Map: (_, { flow, range }) => {
        const source = flow && range ? this.#text.slice(range[0], range[1]) : "";
        if (!/^\{+ *[\w.:-]*\w *\}+$/.test(source)) return;
        mistakes.push({ offset: range?.[0] ?? 0, message: `a value with a placeholder needs quotes, as "${source}"` });
      },
    });
    // Inside braces, one in the middle of a value stops the parser before it sees a mapping.
    const [error] = this.#document.errors;
    const near = error && /\{[\w.:-]+\}/.exec(this.#text.slice(error.pos[0]).split("\n", 1)[0] ?? "");
    if (near?.index === 0)
      mistakes.push({ offset: error?.pos[0] ?? 0, message: "a value with a placeholder needs quotes" });
    return mistakes;
  }

  /** Values that parse, or nearly do, but not as their writer meant. */
  #misreadValues(): Mistake[] {
    const mistakes: Mistake[] = [];
    const anchors = new Set<string>();
    const note = (node: unknown, message: string) =>
      mistakes.push({ offset: (isNode(node) && node.range?.[0]) || 0, message });
    visit(this.#document, {
      Scalar(_, node) {
        if (node.anchor) anchors.add(node.anchor);
        if (/[\0\ufffd]/.test(String(node.value))) note(node, "this text is not UTF-8; save the file as UTF-8");
        if (node.type === "PLAIN" && /^[“‘].*[”’]$/.test(String(node.value))) {
          note(node, 'curly quotes would become part of this value; use straight ones (")');
        }
      },
      Alias: (_, node) => {
        if (!anchors.has(node.source))
          note(node, `no anchor is named "${node.source}"; quote a value that starts with *`);
      },
      Node: (_, { anchor }) => void (anchor && anchors.add(anchor)),
      Map(_, { flow, items, anchor }) {
        if (anchor) anchors.add(anchor);
        items.forEach(({ key, value }, index) => {
          const before = items[index - 1];
          if (!flow || !before || !isScalar(before.value)) return;
          if (value === null && /^\d{3}\b/.test(String(key))) {
            note(before.value, `${before.key}: inside braces a comma ends the value; put it in quotes, as "150,000"`);
          } else if (before.value.value === "$") {
            note(before.value, `${before.key}: inside braces a variable needs quotes, as "\${NAME}"`);
          }
        });
      },
    });
    return mistakes;
  }

  /** Where `path` stands, or its nearest parent when it is missing. */
  #offsetOf(path: Problem["path"], isKey: boolean): number {
    let node: unknown = this.#document.contents;
    let offset = 0;
    for (const [index, part] of path.entries()) {
      const parent = isAlias(node) ? node.resolve(this.#document) : node;
      const pair = isMap(parent) ? parent.items.find(({ key }) => String(key) === String(part)) : undefined;
      node = isSeq(parent) ? parent.items[Number(part)] : pair?.value;
      const pointsAtValue = !pair || (isScalar(node) && node.value !== null && !(isKey && index === path.length - 1));
      const place = pointsAtValue ? node : pair.key;
      if (!isNode(place) || !place.range) break;
      offset = place.range[0];
    }
    return offset;
  }

  #refusal(mistakes: Mistake[]): HookladderError {
    const sourceLines = this.#text.split("\n");
    const blocks = mistakes.map(({ offset, message }) => {
      const { line, col } = this.#lines.linePos(offset);
      const heading = `${this.path}:${line}:${col}: ${message}`;
      const source = sourceLines[line - 1] ?? "";
      // Errors end up in CI logs, so a line that may hold a credential isn't quoted.
      if (/sec|token:|api.?key|password|authorization|:\S*@/i.test(source) || source.length > 200) return heading;
      return `${heading}\n    ${source}\n    ${" ".repeat(col - 1)}^`;
    });
    // It looks like a plain space, and can make the parser blame any line around it.
    const hardSpaceAt = sourceLines.findIndex((source) => /^ *\u00a0|[:-]\u00a0/.test(source));
    if (hardSpaceAt >= 0)
      blocks.unshift(
        `${this.path}:${hardSpaceAt + 1}: this line has a no-break space, as copied from a web page; type a plain one`,
      );
    const fenceAt = sourceLines.findIndex((source) => source.startsWith("```"));
    if (fenceAt >= 0)
      return badInput(
        `${this.path}:${fenceAt + 1}: this is a Markdown fence; take out the lines that begin with \`\`\``,
        "invalid_file",
      );
    return badInput(blocks.join("\n"), "invalid_file");
  }
}
