// Which database a project uses, and which of its variables lead there.

import type { DatabaseAddress } from "../database/address.ts";
import type { Source } from "./sources.ts";

type Kind = DatabaseAddress["kind"];

export interface FoundDatabase {
  /** For `app.database`. */
  address: string;
  env: Record<string, string>;
  /** What the user still has to see to. */
  todo: string | undefined;
}

export interface Clues {
  /** The project's own name. */
  name: string;
  /** `.env.example`, and Prisma's or Rails' settings. */
  settings: string;
  dependencies: string;
  sources: Source[];
  names: string[];
}

const WORDS: [Kind, string][] = [
  ["postgres", "postgres(?:ql)?|pgsql|pg|psycopg2?|asyncpg|pgx|pq"],
  ["mysql", "mysql2?|mariadb|pymysql|mysqlclient|mysqli"],
  ["sqlite", "sqlite3?"],
];

const URL_NAME = /^(?:DATABASE|DB|POSTGRES(?:QL)?|PG|MYSQL|SQLALCHEMY_DATABASE|DIRECT)_(?:URL|URI|CONNECTION_STRING)$/;
const PATH_NAME = /^(?:DATABASE|DB_DATABASE|(?:DATABASE|DB|SQLITE(?:_DB)?)_(?:PATH|FILE|FILENAME|STORAGE))$/;
const PART_NAME = /^(?:(?:DATABASE|DB|POSTGRES|MYSQL)_|PG_?)(HOST|PORT|NAME|DATABASE|DB|USER(?:NAME)?|PASS(?:WORD)?)$/;
const PARTS: Record<string, string> = { DATABASE: "NAME", DB: "NAME", USERNAME: "USER", PASS: "PASSWORD" };

const kindIn = (text: string, before: string, after: string) =>
  WORDS.find(([, words]) => new RegExp(`${before}(?:${words})${after}`, "im").test(text))?.[0];

/** A setting says more than a library, since a framework brings several. */
const kindOf = ({ settings, dependencies, sources }: Clues) =>
  kindIn(settings, "^[^#\\n]*(?:CONNECTION|DIALECT|CLIENT|provider|adapter|_UR[LI]) *[=:] *[\"']?", "\\b") ??
  kindIn(dependencies, "\\b", "\\b") ??
  kindIn(sources.map(({ text }) => text).join("\n"), "(?:db\\.backends\\.|PDO\\(\\s*[\"']|import |node:|new )", "\\b");

function sqliteIn({ names, settings, sources }: Clues): FoundDatabase | undefined {
  const example = (name: string) => new RegExp(`^${name} *= *["']?(file:|sqlite:///)?`, "m").exec(settings)?.[1];
  const scheme = (name: string) => example(name) ?? (/provider *=/.test(settings) ? "file:" : "");
  const given = names.filter((name) => URL_NAME.test(name) || PATH_NAME.test(name));
  const env = Object.fromEntries(given.map((name) => [name, `${scheme(name)}\${HOOKLADDER_DATABASE}`]));
  if (given.length > 0) return { address: `\${HOOKLADDER_TMP}/test.db`, env, todo: undefined };
  const address = sources
    .map(({ text }) => /["'](?:sqlite:\/*)?([\w./-]+\.(?:db|sqlite3?))["']/.exec(text)?.[1])
    .find(Boolean);
  return address
    ? { address, env, todo: "this is a guess. Check that it is the application's file, and holds no real orders." }
    : undefined;
}

export function databaseIn(clues: Clues): FoundDatabase | undefined {
  const kind = kindOf(clues);
  if (!kind || kind === "sqlite") return kind && sqliteIn(clues);
  const env = Object.fromEntries(
    clues.names.flatMap((name) => {
      const part = PART_NAME.exec(name)?.[1];
      if (part) return [[name, `\${HOOKLADDER_DATABASE_${PARTS[part] ?? part}}`]];
      return URL_NAME.test(name) ? [[name, `\${HOOKLADDER_DATABASE}`]] : [];
    }),
  );
  const wiring = Object.keys(env).length > 0 ? "" : ` Give the application \${HOOKLADDER_DATABASE} under app.env.`;
  return {
    address: `${kind}://${kind === "mysql" ? "root" : "postgres"}@localhost/${clues.name.replaceAll("-", "_") || "shop"}_test`,
    env,
    todo: `the address is a guess. Create a database for tests, and name it here.${wiring}`,
  };
}
