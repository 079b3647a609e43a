import type { Database } from "better-sqlite3";
import { codeOf } from "../../shared/errors.ts";
import type { Tree } from "../../shared/paths.ts";
import { openSqlite } from "../../shared/sqlite.ts";
import { pause, stopwatchMs } from "../../shared/timers.ts";
import { type Bound, type Driver, doubleQuoted } from "./driver.ts";
import { commitsTo, readUnnoticed, using } from "./sqlite-file.ts";

const BUSY_GAP_MS = 2;
const LONGEST_COMMIT_MS = 200;

const READS = /^\s*(?:select\b|with\b(?!.*\b(?:insert|update|delete|replace into)\b))/is;

const CATALOG = `
  SELECT t.name AS table_name, c.name AS column_name, c.type AS type_name, c.pk > 0 AS is_key, NOT t.wr AS has_rowid,
    (SELECT min("table") FROM pragma_foreign_key_list(t.name) WHERE "from" = c.name) AS parent_name
  FROM pragma_table_list t, pragma_table_info(t.name) c
  WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT GLOB 'sqlite_*'
  ORDER BY 1, c.cid`;

/** A number would be bound as a real, and 5.0 is not the text "5". */
const forSqlite = (value: Bound) =>
  typeof value === "boolean" || Number.isSafeInteger(value) ? BigInt(Number(value)) : value;

function run(db: Database, statement: string, values: Bound[]): Tree[] {
  const [prepared, bound] = [db.prepare(statement).safeIntegers(), values.map(forSqlite)];
  if (prepared.reader) return prepared.all(bound) as Tree[];
  prepared.run(bound);
  return [];
}

/** The file is open only for one statement or one lock, since the application or a hook may replace it. */
export function connect(path: string, limitMs: number): Driver {
  let locking: Database | undefined;

  /** SQLite's own wait would stop the simulator, which the application may be calling while it holds the lock. */
  async function onceFree<T>(attempt: (waitedMs: number) => T): Promise<T> {
    for (const startedAt = stopwatchMs(); ; await pause(BUSY_GAP_MS)) {
      try {
        return attempt(stopwatchMs() - startedAt);
      } catch (error) {
        if (!codeOf(error)?.startsWith("SQLITE_BUSY") || stopwatchMs() - startedAt > limitMs) throw error;
      }
    }
  }

  const query = (statement: string, values: Bound[]) =>
    onceFree((waitedMs) => {
      const work = (db: Database) => run(db, statement, values);
      if (!READS.test(statement)) return using(openSqlite(path, { timeout: 0 }), work);
      // To close any other handle of the file would drop this process's lock on it.
      return locking ? work(locking) : readUnnoticed(path, waitedMs > LONGEST_COMMIT_MS, work);
    });

  function unlock(): void {
    locking?.close();
    locking = undefined;
  }

  return {
    placeholder: () => "?",
    quote: doubleQuoted,
    asText: (expression) => `CAST(${expression} AS TEXT)`,
    catalog: CATALOG,
    query,
    read: query,
    lock: () =>
      onceFree(() => {
        const db = openSqlite(path, { timeout: 0, fileMustExist: true });
        try {
          locking = db.exec("BEGIN IMMEDIATE");
        } catch (error) {
          db.close();
          throw error;
        }
        return unlock;
      }),
    commits: () => commitsTo(path),
    close: async () => unlock(),
  };
}
