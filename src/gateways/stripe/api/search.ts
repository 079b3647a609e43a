// Stripe's search query language.

import { invalidField } from "../../../shared/errors.ts";
import { type Tree, valueAt } from "../../../shared/paths.ts";
import { excerpt } from "../../../shared/text.ts";

const MOST_CLAUSES = 10;
const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const CLAUSE = String.raw`\s*(-?)(\w+)(?:\[(${QUOTED})\])?\s*(>=|<=|[:~<>=])\s*(${QUOTED}|-?\d+|null|true|false)(?:\s+(AND|OR)\b|(?=\s|$))`;

const unquoted = (text: string) => (/^["']/.test(text) ? text.slice(1, -1).replace(/\\(.)/g, "$1") : text);

function holds(found: unknown, operator: string, typed: string): boolean {
  const [text, wanted] = [String(found ?? "").toLowerCase(), unquoted(typed).toLowerCase()];
  if (typed.toLowerCase() === "null") return text === "";
  if (operator === "~") return text.includes(wanted);
  if (operator === ":" || operator === "=") return text === wanted;
  const difference = Number(found ?? Number.NaN) - Number(wanted);
  return (operator.endsWith("=") && difference === 0) || (operator.startsWith(">") ? difference > 0 : difference < 0);
}

export function parseQuery(query: string, fields: string[]) {
  const matched = [...query.matchAll(new RegExp(CLAUSE, "giy"))];
  const rest = query.slice(matched.reduce((length, [text]) => length + text.length, 0)).trim();
  const joins = matched.map((match) => match[6]?.toUpperCase());
  if (rest || joins.at(-1) || matched.length === 0)
    throw invalidField(
      "query",
      `can't be read from "${excerpt(rest || query)}" on. A clause is like email:"jo@example.com"`,
    );
  if (matched.length > MOST_CLAUSES) throw invalidField("query", `may have at most ${MOST_CLAUSES} clauses`);
  const isAny = joins.includes("OR");
  if (isAny && joins.slice(0, -1).some((join) => join !== "OR")) throw invalidField("query", "can't mix AND and OR");
  const clauses = matched.map(([, minus, field = "", key, operator = "", value = ""]) => {
    if (field === "metadata" ? !key : key || !fields.includes(field))
      throw invalidField(
        "query",
        `can't search by ${excerpt(field)}. The fields are ${fields.join(", ")} and metadata["key"]`,
      );
    const read = (view: Tree) => (key ? (view.metadata as Tree)[unquoted(key)] : valueAt(view, field));
    return {
      field,
      isPlain: !minus && operator === ":",
      value,
      test: (view: Tree) => holds(read(view), operator, value) !== Boolean(minus),
    };
  });
  return {
    test: (view: Tree) => clauses[isAny ? "some" : "every"](({ test }) => test(view)),
    /** The text that every result has in a field, if the query fixes it. */
    exactly(name: string): string | undefined {
      const fixed = clauses.find(({ field, isPlain, value }) => field === name && isPlain && /^["']./.test(value));
      return fixed && !isAny ? unquoted(fixed.value) || undefined : undefined;
    },
  };
}
