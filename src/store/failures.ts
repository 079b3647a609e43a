// What SQLite's errors mean for the user.

import { cannotRun, codeOf, type HookladderError, messageOf } from "../shared/errors.ts";

export const isDamage = (error: unknown) =>
  /^SQLITE_(?:CORRUPT|NOTADB|IOERR_(?:SHORT_)?READ)/.test(codeOf(error) ?? "");

export const isOutOfSpace = (error: unknown) => /^SQLITE_(?:FULL|IOERR)/.test(codeOf(error) ?? "") && !isDamage(error);

export const damageIn = (path: string, error: unknown): HookladderError =>
  cannotRun(
    "database_unusable",
    `The database ${path} is damaged and unusable (${messageOf(error)}). Move it away to start afresh, or choose another file with --db.`,
  );

export const writeFailure = (error: unknown): HookladderError =>
  cannotRun(
    "storage_failed",
    `The database can't be written (${messageOf(error)}).${isOutOfSpace(error) ? " Check for a full disk." : ""}`,
  );
