import type { Database, Statement } from "better-sqlite3";
import type { EventNote } from "../shared/objects.ts";
import type { Mode } from "../shared/vocabulary.ts";

export interface NewEvent {
  publicId: string;
  /** What it is about. A ping has neither. */
  paymentId: number | null;
  objectId?: string | null;
  type: string;
  mode: Mode;
  body: string;
  context: string | undefined;
  at: number;
  /** Default: at once. */
  dueAt?: number;
}

export function eventTable(db: Database) {
  const insertEvent = db.prepare(
    "INSERT INTO events (public_id, payment_id, object_id, type, body, context) VALUES (?, ?, ?, ?, ?, ?)",
  );
  const selectLast = db
    .prepare<[number], string>("SELECT public_id FROM events WHERE payment_id = ? ORDER BY id DESC LIMIT 1")
    .pluck();
  const selectBody = db
    .prepare<[string], string>("SELECT body FROM events WHERE public_id = ? ORDER BY id DESC LIMIT 1")
    .pluck();
  const selectOfObject = db.prepare<[string, number], EventNote>(
    "SELECT public_id AS id, type, body FROM events WHERE object_id = ? ORDER BY events.id DESC LIMIT +?",
  );
  const selectAnswers = db.prepare<[string], { waiting: number | null; at: number | null }>(`
    SELECT max(d.state NOT IN ('delivered', 'no_endpoint', 'failed')) AS waiting,
      max((SELECT max(at) FROM attempts WHERE delivery_id = d.id AND NOT manual)) AS at
    FROM events e JOIN deliveries d ON d.event_id = e.id WHERE e.public_id = ?`);
  const insertsByCount: Statement[] = [];

  // With the usual ABORT, SQLite first copies each page that it touches, to be able to undo this one statement.
  function insertOf(copies: number): Statement {
    insertsByCount[copies] ??= db.prepare(`
      INSERT OR FAIL INTO deliveries (event_id, endpoint_id, mode, is_ping, state, created_at, due_at)
      VALUES ${Array(copies).fill("(?, ?, ?, ?, ?, ?, ?)").join(", ")}`);
    return insertsByCount[copies];
  }

  return {
    lastIdOf: (paymentId: number) => selectLast.get(paymentId),

    bodyOf: (publicId: string) => selectBody.get(publicId),
    /** Newest first. */
    ofObject: (objectId: string, limit: number) => selectOfObject.all(objectId, limit),
    acknowledgedAt(publicId: string): number | undefined {
      const { waiting, at } = selectAnswers.get(publicId) ?? {};
      return waiting ? undefined : (at ?? 0);
    },
    /** For an event that somebody else sends. */
    insertAlone: (publicId: string, type: string, body: string) =>
      void insertEvent.run(publicId, null, null, type, body, null),

    /** Stores an event with a copy for each endpoint, or one `no_endpoint` row. Gives the last delivery's id. */
    insertWithCopies(
      { publicId, paymentId, objectId = null, type, mode, body, context, at, dueAt = at }: NewEvent,
      endpoints: { id: number }[],
    ): number {
      const eventId = insertEvent.run(publicId, paymentId, objectId, type, body, context ?? null).lastInsertRowid;
      const isPing = paymentId === null && objectId === null ? 1 : 0;
      const values: unknown[] = endpoints.length === 0 ? [eventId, null, mode, isPing, "no_endpoint", at, null] : [];
      for (const { id } of endpoints) values.push(eventId, id, mode, isPing, "pending", at, dueAt);
      return Number(insertOf(endpoints.length || 1).run(...values).lastInsertRowid);
    },
  };
}
