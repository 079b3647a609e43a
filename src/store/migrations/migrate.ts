import type { Database } from "better-sqlite3";
import { TO_FORMAT_2 } from "./format-2.ts";
import { TO_FORMAT_3 } from "./format-3.ts";

/** In order, from format 1. A released step is never changed. Together they have to give what schema.sql gives. */
const STEPS = [TO_FORMAT_2, TO_FORMAT_3];

export const FORMAT = STEPS.length + 1;

/** Runs inside the caller's transaction, so a migration that is cut short leaves the old format whole. */
export function migrate(db: Database, from: number): void {
  if (from === FORMAT) return;
  for (const step of STEPS.slice(from - 1)) db.exec(step);
  db.pragma(`user_version = ${FORMAT}`);
}
