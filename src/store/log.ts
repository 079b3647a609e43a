import type { Database } from "better-sqlite3";
import type { Mode } from "../shared/vocabulary.ts";
import type { DeliveryState, Progress } from "./queue.ts";

/** One run of the log's index. Any filter on mode, endpoint and status is a handful of these. */
export interface Segment {
  endpointId: number | null;
  state: DeliveryState;
  mode: Mode;
}

export interface LogRow extends Segment, Progress {
  id: number;
  createdAt: number;
  delayedRung: number | null;
  eventId: string;
  eventType: string;
  paymentId: string | null;
  externalId: string | null;
  objectId: string | null;
}

export const isPing = ({ paymentId, objectId }: LogRow) => paymentId === null && objectId === null;

/** An id of something that deliveries belong to. */
export type Reference = "event" | "payment" | "order";

export type References = Record<Reference, string | null>;

const SELECT_ROWS = `
  SELECT d.id, d.endpoint_id AS endpointId, d.state, d.mode, d.rungs_spent AS rungsSpent, d.due_at AS dueAt,
    d.created_at AS createdAt, d.delayed_rung AS delayedRung, e.public_id AS eventId, e.type AS eventType,
    p.public_id AS paymentId, p.external_id AS externalId, e.object_id AS objectId
  FROM deliveries d JOIN events e ON e.id = d.event_id LEFT JOIN payments p ON p.id = e.payment_id`;

const ON_SEGMENT = "endpoint_id IS @endpointId AND state = @state AND mode = @mode";

export function logQueries(db: Database) {
  const rowsWhere = (column: string) =>
    db.prepare<[string | number, number], LogRow>(`${SELECT_ROWS} WHERE ${column} = ? LIMIT +?`);
  const byId = rowsWhere("d.id");
  const byReference = {
    event: rowsWhere("e.public_id"),
    payment: rowsWhere("p.public_id"),
    order: rowsWhere("p.external_id"),
  };
  const numbers = <Params extends object>(sql: string) => db.prepare<[Params], number>(sql).pluck();
  const selectIds = numbers<Segment & { before: number; limit: number }>(`
    SELECT id FROM deliveries INDEXED BY deliveries_log WHERE ${ON_SEGMENT} AND id < @before ORDER BY id DESC LIMIT +@limit`);
  const selectReferencedIds = numbers<Segment & References & { before: number; limit: number }>(`
    SELECT id FROM deliveries d INDEXED BY deliveries_log WHERE ${ON_SEGMENT} AND id < @before AND EXISTS (
      SELECT 1 FROM events e LEFT JOIN payments p ON p.id = e.payment_id WHERE e.id = d.event_id
        AND (@event IS NULL OR e.public_id = @event) AND (@payment IS NULL OR p.public_id = @payment)
        AND (@order IS NULL OR p.external_id = @order))
    ORDER BY id DESC LIMIT +@limit`);
  // It jumps from one to the next in the index, where DISTINCT would read it all.
  const selectEndpointIds = db
    .prepare<[{ state: DeliveryState }], number>(`
      WITH RECURSIVE used (id) AS (
        SELECT min(endpoint_id) FROM deliveries WHERE state = @state
        UNION ALL SELECT (SELECT min(endpoint_id) FROM deliveries WHERE state = @state AND endpoint_id > used.id)
        FROM used WHERE id IS NOT NULL)
      SELECT id FROM used WHERE id IS NOT NULL`)
    .pluck();
  const selectCount = numbers<Segment & { from: number }>(`
    SELECT (SELECT count(*) FROM deliveries INDEXED BY deliveries_log WHERE ${ON_SEGMENT} AND id >= @from)
      - (SELECT count(*) FROM deliveries INDEXED BY deliveries_pings WHERE is_ping AND ${ON_SEGMENT} AND id >= @from)`);
  const selectCreatedAt = db
    .prepare<[number], number>("SELECT created_at FROM deliveries WHERE id >= ? ORDER BY id LIMIT 1")
    .pluck();
  const selectBody = db
    .prepare<[number], string>("SELECT body FROM events WHERE id = (SELECT event_id FROM deliveries WHERE id = ?)")
    .pluck();

  return {
    row: (id: number) => byId.get(id, 1),
    /** Newest first. With a `limit`, it is left open which ones they are. */
    rowsOf: (reference: Reference, value: string, limit = -1) =>
      byReference[reference].all(value, limit).sort((a, b) => b.id - a.id),
    endpointIdsIn: (state: DeliveryState) => selectEndpointIds.all({ state }),
    body: (id: number) => selectBody.get(id) ?? "",

    /** Newest first. A negative `limit` gives them all. */
    idsOn: (segment: Segment, before: number, limit: number, references?: References) =>
      references
        ? selectReferencedIds.all({ ...segment, ...references, before, limit })
        : selectIds.all({ ...segment, before, limit }),

    countWithoutPings: (segment: Segment, fromId: number) => selectCount.get({ ...segment, from: fromId }) ?? 0,

    /** A binary search: time only goes forward, so ids are in order of age and need no index for it. */
    firstIdSince(time: number, lastId: number): number {
      let [low, high] = [0, lastId + 1];
      while (low < high) {
        const middle = Math.floor((low + high) / 2);
        if ((selectCreatedAt.get(middle) ?? Infinity) >= time) high = middle;
        else low = middle + 1;
      }
      return low;
    },
  };
}
