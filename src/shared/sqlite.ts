import { createRequire } from "node:module";
import type { Database, Options } from "better-sqlite3";
import { cannotRun } from "./errors.ts";
import { IN_MEMORY } from "./vocabulary.ts";

/** The version of Node-API that better-sqlite3 13 is built for. On an older one it crashes the process. */
const NODE_API_OF_13 = 10;

// To import it, Node would first load a lexer for CommonJS.
const require = createRequire(import.meta.url);
const Sqlite: typeof import("better-sqlite3") = require("better-sqlite3");
const installed: string = require("better-sqlite3/package.json").version;

let hasLoaded = false;

/** The first connection loads the binary, so one in memory tells a broken install from a bad file. */
function load(): void {
  const node = `Node ${process.versions.node}`;
  if (Number.parseInt(installed, 10) >= 13 && Number(process.versions.napi) < NODE_API_OF_13) {
    throw cannotRun(
      "sqlite_unusable",
      `better-sqlite3 ${installed} crashes on ${node}. Run "npm install better-sqlite3@12", or use Node 22.14 or later.`,
    );
  }
  try {
    new Sqlite(IN_MEMORY).close();
  } catch {
    throw cannotRun(
      "sqlite_unusable",
      `better-sqlite3 has no binary that works on ${node} here. Run "npm rebuild better-sqlite3"; with pnpm, "pnpm approve-builds" first.`,
    );
  }
  hasLoaded = true;
}

export function openSqlite(path: string, options?: Options): Database {
  if (!hasLoaded) load();
  return new Sqlite(path, options);
}
