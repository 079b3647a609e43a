import type { Database } from "better-sqlite3";
import type { FaultKind } from "../shared/vocabulary.ts";

export interface SpanRecord {
  kind: FaultKind | "held";
  startedAt: number;
  endedAt: number | null;
}

export function spanTable(db: Database) {
  const insert = db.prepare("INSERT INTO spans (endpoint_id, kind, started_at, ended_at) VALUES (?, ?, ?, ?)");
  const end = db.prepare(`
    UPDATE spans SET ended_at = @now
    WHERE endpoint_id = @endpointId AND (kind = 'held') = @isHold AND (ended_at IS NULL OR ended_at > @now)`);

  const selectSince = db.prepare<[number, number], SpanRecord>(`
    SELECT kind, started_at AS startedAt, ended_at AS endedAt FROM spans
    WHERE endpoint_id = ? AND (ended_at IS NULL OR ended_at > max(?, started_at)) ORDER BY rowid LIMIT 100`);

  return {
    /** Those that lasted some time beyond `time`, oldest first. */
    since: (endpointId: number, time: number) => selectSince.all(endpointId, time),
    start: (endpointId: number, kind: SpanRecord["kind"], from: number, to: number | null) =>
      void insert.run(endpointId, kind, from, to),
    endHold: (endpointId: number, now: number) => void end.run({ endpointId, now, isHold: 1 }),
    endFault: (endpointId: number, now: number) => void end.run({ endpointId, now, isHold: 0 }),
  };
}
