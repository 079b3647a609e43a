// Reads a SQLite file without getting in the application's way. In WAL mode a reader never does. In the other modes a
// reader's lock fails the application's commit, so the file is read with no lock, and the result is believed only if
// no commit came in between.

import { closeSync, copyFileSync, existsSync, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { endianness, tmpdir } from "node:os";
import { join } from "node:path";
import type { Database } from "better-sqlite3";
import { openImmutable, openSqlite } from "../../shared/sqlite.ts";

/** From https://sqlite.org/fileformat.html. These bytes end with a counter that every commit raises. */
const HEADER = { bytes: 28, writeVersionAt: 18, wal: 2, commitsAt: 24 };
const JOURNAL_MAGIC_BYTES = 8;

const busy = () => Object.assign(new Error("the database is locked"), { code: "SQLITE_BUSY" });

function firstBytesOf(path: string, count: number): Buffer {
  const bytes = Buffer.alloc(count);
  try {
    const file = openSync(path, "r");
    readSync(file, bytes);
    closeSync(file);
  } catch {
    // A journal comes and goes.
  }
  return bytes;
}

/** A journal gets its first bytes just before the file itself is written. */
const isHalfWritten = (path: string) => firstBytesOf(`${path}-journal`, JOURNAL_MAGIC_BYTES).some(Boolean);

/** From https://sqlite.org/walformat.html. It counts from 0 again when the last connection has closed. */
const WAL_INDEX = { bytes: 12, commitsAt: 8 };

/** Undefined in the middle of one. */
export function commitsTo(path: string): number | undefined {
  const header = firstBytesOf(path, HEADER.bytes);
  if (header[HEADER.writeVersionAt] !== HEADER.wal)
    return isHalfWritten(path) ? undefined : header.readUInt32BE(HEADER.commitsAt);
  const index = firstBytesOf(`${path}-shm`, WAL_INDEX.bytes);
  return index[`readUInt32${endianness()}`](WAL_INDEX.commitsAt);
}

export function using<T>(db: Database, work: (db: Database) => T): T {
  try {
    return work(db);
  } finally {
    db.close();
  }
}

/** Opening the copy rolls back what a killed writer has left half done. */
function readCopy<T>(path: string, work: (db: Database) => T): T {
  const folder = mkdtempSync(join(tmpdir(), "hookladder-"));
  try {
    copyFileSync(path, join(folder, "copy"));
    if (isHalfWritten(path)) copyFileSync(`${path}-journal`, join(folder, "copy-journal"));
    return using(openSqlite(join(folder, "copy")), work);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Throws SQLITE_BUSY when it has to be tried again. `hasWaited` says that a writer has had the time to finish. */
export function readUnnoticed<T>(path: string, hasWaited: boolean, work: (db: Database) => T): T {
  if (!existsSync(path)) throw new Error("there is no such file");
  const header = existsSync(`${path}-wal`) ? undefined : firstBytesOf(path, HEADER.bytes);
  if (!header || header[HEADER.writeVersionAt] === HEADER.wal)
    return using(openSqlite(path, { readonly: true, timeout: 0 }), work);
  const wasHalfWritten = isHalfWritten(path);
  if (wasHalfWritten && !hasWaited) throw busy();
  const hasChanged = () => isHalfWritten(path) !== wasHalfWritten || !firstBytesOf(path, HEADER.bytes).equals(header);
  let result: T;
  try {
    const db = wasHalfWritten ? undefined : openImmutable(path);
    result = db ? using(db, work) : readCopy(path, work);
  } catch (error) {
    throw hasChanged() ? busy() : error;
  }
  if (hasChanged()) throw busy();
  return result;
}
