import type { Database } from "better-sqlite3";

export type DeliveryState = "pending" | "retrying" | "delivered" | "exhausted" | "failed" | "no_endpoint";

/** Where a delivery stands on its ladder. */
export interface Progress {
  state: DeliveryState;
  rungsSpent: number;
  dueAt: number | null;
}

/** A delivery with all that an attempt needs. */
export interface Job extends Progress {
  id: number;
  requestsLogged: number;
  delayedRung: number | null;
  isPing: boolean;
  event: { id: string; type: string; body: string; context: string | null };
}

type JobRow = [
  number,
  DeliveryState,
  number,
  number | null,
  number,
  number | null,
  number,
  string,
  string,
  string | null,
  string,
];

const SELECT_JOBS = `
  SELECT d.id, d.state, d.rungs_spent, d.due_at, d.requests_logged, d.delayed_rung, d.is_ping,
    e.public_id, e.body, e.context, e.type
  FROM deliveries d JOIN events e ON e.id = d.event_id`;

function toJob([
  id,
  state,
  rungsSpent,
  dueAt,
  requestsLogged,
  delayedRung,
  isPing,
  eventId,
  body,
  context,
  type,
]: JobRow): Job {
  return {
    id,
    state,
    rungsSpent,
    dueAt,
    requestsLogged,
    delayedRung,
    isPing: isPing === 1,
    event: { id: eventId, type, body, context },
  };
}

/** A delivery that is no ping, as it has just been stored. */
export const newJob = (id: number, event: Job["event"], dueAt: number): Job & { dueAt: number } => ({
  id,
  state: "pending",
  rungsSpent: 0,
  dueAt,
  requestsLogged: 0,
  delayedRung: null,
  isPing: false,
  event,
});

export function queueQueries(db: Database) {
  // `LIMIT +?`, here and elsewhere: SQLite plans a statement again each time a bare `LIMIT ?` is bound.
  const selectDue = db
    .prepare<[number, number, number, number, number], JobRow>(`${SELECT_JOBS}
      WHERE d.endpoint_id = ? AND (d.due_at, d.id) > (?, ?) AND d.due_at <= ? ORDER BY d.due_at, d.id LIMIT +?`)
    .raw();
  const selectOne = db.prepare<[number], JobRow>(`${SELECT_JOBS} WHERE d.id = ?`).raw();
  const selectNextDue = db
    .prepare<[number, number, number], number>(`
      SELECT due_at FROM deliveries INDEXED BY deliveries_queue
      WHERE endpoint_id = ? AND due_at > ? AND id <= ? ORDER BY due_at LIMIT 1`)
    .pluck();
  const countUnfinished = db
    .prepare<[number, number], number>(`
    SELECT count(*) FROM (SELECT 1 FROM deliveries INDEXED BY deliveries_queue WHERE endpoint_id = ? AND due_at IS NOT NULL LIMIT +?)`)
    .pluck();
  const selectLastId = db.prepare<[], number>("SELECT seq FROM sqlite_sequence WHERE name = 'deliveries'").pluck();
  const update = db.prepare(
    "UPDATE deliveries SET state = ?, rungs_spent = ?, due_at = ?, requests_logged = ? WHERE id = ?",
  );
  const putOff = db.prepare(
    "UPDATE deliveries SET due_at = ?, delayed_rung = rungs_spent + 1 WHERE id = ? AND due_at IS NOT NULL",
  );
  const failAll = db.prepare(
    "UPDATE deliveries SET state = 'failed', due_at = NULL WHERE endpoint_id = ? AND due_at <= ?",
  );
  const withdraw = db.prepare(`
    DELETE FROM deliveries WHERE event_id IN (SELECT id FROM events WHERE payment_id = ?)
      AND requests_logged = 0 AND delayed_rung IS NULL AND due_at > ?`);
  const orderByAge = db.prepare(`
    UPDATE deliveries INDEXED BY deliveries_queue SET due_at = created_at
    WHERE endpoint_id = ? AND due_at <= ? AND due_at != created_at`);

  return {
    /** In order, from just after the place of `after`. */
    due: (endpointId: number, after: Job | undefined, now: number, limit: number) =>
      selectDue.all(endpointId, after?.dueAt ?? -1, after?.id ?? 0, now, limit).map(toJob),

    job(id: number): Job | undefined {
      const row = selectOne.get(id);
      return row && toJob(row);
    },

    /** The first due time later than `after`, among deliveries up to `lastId`. Infinity when there is none. */
    nextDueAt: (endpointId: number, after = -1, lastId = Number.MAX_SAFE_INTEGER) =>
      selectNextDue.get(endpointId, after, lastId) ?? Infinity,

    unfinished: (endpointId: number, atMost: number) => countUnfinished.get(endpointId, atMost) ?? 0,

    lastId: () => selectLastId.get() ?? 0,

    /** False when the delivery is no longer there. */
    setProgress: (id: number, { state, rungsSpent, dueAt }: Progress, requestsLogged: number) =>
      update.run(state, rungsSpent, dueAt, requestsLogged, id).changes > 0,

    putOff: (id: number, dueAt: number) => void putOff.run(dueAt, id),

    failUnfinished: (endpointId: number, dueBy = Number.MAX_SAFE_INTEGER) => void failAll.run(endpointId, dueBy),

    /** Deletes a payment's deliveries whose time hasn't come. */
    withdraw: (paymentId: number, now: number) => void withdraw.run(paymentId, now),

    /** Makes overdue retries take their turn by age among the deliveries that never had an attempt. */
    orderOverdueByAge: (endpointId: number, now: number) => void orderByAge.run(endpointId, now),
  };
}
