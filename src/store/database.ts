import { accessSync, chmodSync, constants, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Database } from "better-sqlite3";
import { cannotRun, codeOf, HookladderError, messageOf } from "../shared/errors.ts";
import { packagePath } from "../shared/package-info.ts";
import { openSqlite } from "../shared/sqlite.ts";
import { IN_MEMORY } from "../shared/vocabulary.ts";
import { damageIn, isDamage } from "./failures.ts";
import { claimGateway, type GatewayClaim } from "./gateway.ts";
import { FORMAT, migrate } from "./migrations/migrate.ts";

// As in schema.sql.
const APPLICATION_ID = 0x484b4c44;

const CHECKPOINT_PAGES = 8000;

const OWNER_ONLY = 0o600;

const notOurs = (path: string) =>
  cannotRun("database_foreign", `${path} is not a Hookladder database. Choose another file with --db.`);

export function explainOpenFailure(error: unknown, path: string): HookladderError {
  if (error instanceof HookladderError) return error;
  if (codeOf(error) === "SQLITE_NOTADB") return notOurs(path);
  if (isDamage(error)) return damageIn(path, error);
  if (["EACCES", "EPERM", "EROFS"].includes(codeOf(error) ?? "")) {
    const message = `Hookladder has no permission to write the database ${path}, or its folder (${messageOf(error)}).`;
    return cannotRun("database_unusable", message);
  }
  if (codeOf(error)?.startsWith("SQLITE_BUSY")) {
    return cannotRun(
      "database_in_use",
      `${path} is in use by another process. Stop that one, or choose another file with --db.`,
    );
  }
  return cannotRun("database_unusable", `Can't open the database ${path}: ${messageOf(error)}`);
}

/** Looks before it writes, so a file that is refused stays as it was. */
function claim(db: Database, path: string, gateway: GatewayClaim): void {
  // The lock is held until close: one process owns a database, so nothing in it needs a lease.
  db.pragma("locking_mode = EXCLUSIVE");
  const owner = db.pragma("application_id", { simple: true });
  const format = Number(db.pragma("user_version", { simple: true }));
  const isEmpty = owner === 0 && format === 0 && !db.prepare("SELECT 1 FROM sqlite_schema").get();
  if (!isEmpty && owner !== APPLICATION_ID) throw notOurs(path);
  if (format > FORMAT) {
    const message = `${path} was written by a newer Hookladder (format ${format}; this one reads ${FORMAT}). Upgrade, or choose another file with --db.`;
    throw cannotRun("database_newer", message);
  }
  if (isEmpty && path !== IN_MEMORY) chmodSync(path, OWNER_ONLY);

  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = NORMAL");
  // Rows only ever come and go with their parents, and unchecked a reset can drop whole tables at once.
  db.pragma("foreign_keys = OFF");
  // A checkpoint waits for the disk, and pages that were rewritten since the last are copied only once.
  db.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
  db.transaction(() => {
    if (isEmpty) db.exec(readFileSync(packagePath("schema.sql"), "utf8"));
    else migrate(db, format);
    claimGateway(db, path, gateway);
  }).exclusive();
}

export function openDatabase(path: string, gateway: GatewayClaim): Database {
  let db: Database | undefined;
  try {
    if (path !== IN_MEMORY && !existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, "", { flag: "a", mode: OWNER_ONLY });
    }
    // SQLite calls this an I/O error. Its log is a second file in the folder.
    for (const each of path === IN_MEMORY ? [] : [path, dirname(path)]) accessSync(each, constants.W_OK);
    db = openSqlite(path, { timeout: 0 });
    claim(db, path, gateway);
    return db;
  } catch (error) {
    db?.close();
    throw explainOpenFailure(error, path);
  }
}
