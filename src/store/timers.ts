import type { Database } from "better-sqlite3";
import type { Timer } from "../shared/objects.ts";

export function timerTable(db: Database) {
  const upsert = db.prepare(`
    INSERT INTO timers (kind, object_id, name, clock_id, due_at) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (kind, object_id, name) DO UPDATE SET due_at = excluded.due_at`);
  const remove = db.prepare("DELETE FROM timers WHERE kind = ? AND object_id = ? AND name = ?");
  const selectFirst = db.prepare<[string | null], Timer>(`
    SELECT kind, object_id AS objectId, name, clock_id AS clockId, due_at AS dueAt FROM timers
    WHERE clock_id IS ? ORDER BY due_at, id LIMIT 1`);
  const selectNextDue = db.prepare<[], number | null>("SELECT min(due_at) FROM timers WHERE clock_id IS NULL").pluck();

  return {
    /** Sets each timer that is named, or with null cancels it. */
    change(kind: string, objectId: string, clockId: string | null, dueTimes: Record<string, number | null>): void {
      for (const [name, dueAt] of Object.entries(dueTimes)) {
        if (dueAt === null) remove.run(kind, objectId, name);
        else upsert.run(kind, objectId, name, clockId, dueAt);
      }
    },
    /** Those that are due at the same time go in the order in which they were made. */
    firstOn: (clockId: string | null) => selectFirst.get(clockId),
    /** On the main clock. Infinity when there is none. */
    nextDueAt: () => selectNextDue.get() ?? Infinity,
  };
}
