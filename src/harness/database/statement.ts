import type { DatabaseAddress } from "./address.ts";

const NO_NAMES = String.raw`"[^"]*"|${"`[^`]*`"}|--[^\n]*|/\*[^]*?\*/|::+`;
const NAME = String.raw`(?<![\w\]]):(?<name>[A-Za-z_]\w*)`;
const ESCAPED_TEXT = String.raw`'(?:[^'\\]|\\[^])*'`;

/** A colon is no name inside a text, a quoted name, a comment or a cast. Each kind has its own ways to write a text. */
const TOKENS = {
  sqlite: `'[^']*'|${NO_NAMES}|${NAME}`,
  postgres: String.raw`\b[Ee]${ESCAPED_TEXT}|'[^']*'|\$(?<tag>\w*)\$[^]*?\$\k<tag>\$|${NO_NAMES}|${NAME}`,
  mysql: `${ESCAPED_TEXT}|#[^\\n]*|${NO_NAMES}|${NAME}`,
};

/** Replaces each `:name` with a placeholder, and gives the names in their order. */
export function withPlaceholders(sql: string, kind: DatabaseAddress["kind"], placeholder: (place: number) => string) {
  const names: string[] = [];
  const statement = sql.replace(new RegExp(TOKENS[kind], "g"), (token, ...rest) => {
    const { name } = rest.at(-1);
    return name ? placeholder(names.push(name)) : token;
  });
  return { statement, names };
}

/** `:external_id` is short for `:HOOKLADDER_EXTERNAL_ID`, unless a value was saved under that name. */
export const variableFor = (name: string, known: string[]) =>
  [name, `HOOKLADDER_${name.toUpperCase()}`].find((each) => known.includes(each));
