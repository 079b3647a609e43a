import { existsSync } from "node:fs";
import { codeOf } from "../../shared/errors.ts";
import type { Tree } from "../../shared/paths.ts";
import { openSqlite } from "../../shared/sqlite.ts";
import { pause, stopwatchMs } from "../../shared/timers.ts";
import type { Bound, Driver } from "./driver.ts";

const BUSY_GAP_MS = 2;

/** A number would be bound as a real, and 5.0 is not the text "5". */
const forSqlite = (value: Bound) =>
  typeof value === "boolean" || Number.isSafeInteger(value) ? BigInt(value ?? 0) : value;

/** The file is open only for the one statement, since the application or a hook may replace it. */
function run(path: string, statement: string, values: Bound[]): Tree[] {
  const readonly = /^\s*select\b/i.test(statement);
  if (readonly && !existsSync(path)) throw new Error("there is no such file");
  const db = openSqlite(path, { readonly, timeout: 0 });
  try {
    const [prepared, bound] = [db.prepare(statement).safeIntegers(), values.map(forSqlite)];
    if (prepared.reader) return prepared.all(bound) as Tree[];
    prepared.run(bound);
    return [];
  } finally {
    db.close();
  }
}

export function connect(path: string, limitMs: number): Driver {
  return {
    placeholder: () => "?",
    anyTable: "SELECT 1 FROM sqlite_schema WHERE type = 'table' LIMIT 1",
    async query(statement, values) {
      // SQLite's own wait would stop the simulator, which the application may be calling while it holds the lock.
      for (const giveUpAt = stopwatchMs() + limitMs; ; await pause(BUSY_GAP_MS)) {
        try {
          return run(path, statement, values);
        } catch (error) {
          if (!codeOf(error)?.startsWith("SQLITE_BUSY") || stopwatchMs() > giveUpAt) throw error;
        }
      }
    },
    close: async () => {},
  };
}
