import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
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
  const hadSetting = "SQLITE_USE_URI" in process.env;
  // The binary reads this once, as it is loaded.
  process.env.SQLITE_USE_URI ??= "1";
  try {
    new Sqlite(IN_MEMORY).close();
  } catch {
    throw cannotRun(
      "sqlite_unusable",
      `better-sqlite3 has no binary that works on ${node} here. Run "npm rebuild better-sqlite3"; with pnpm, "pnpm approve-builds" first.`,
    );
  } finally {
    if (!hadSetting) delete process.env.SQLITE_USE_URI;
  }
  hasLoaded = true;
}

export function openSqlite(path: string, options?: Options): Database {
  if (!hasLoaded) load();
  return new Sqlite(path.replace(/^file:/, "./$&"), options);
}

/** It takes no lock, and sees no later write. That takes a URI, which a binary that a user's test has loaded refuses. */
export function openImmutable(path: string): Database | undefined {
  if (!hasLoaded) load();
  try {
    return new Sqlite(`${pathToFileURL(path)}?immutable=1`, { readonly: true });
  } catch {
    return undefined;
  }
}
