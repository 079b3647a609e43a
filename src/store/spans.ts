import type { Database } from "better-sqlite3";
import type { FaultKind } from "../api/statuses.ts";

export interface SpanRecord {
  kind: FaultKind | "held";
  startedAt: number;
  endedAt: number | null;
}

export function spanTable(db: Database) {
  const insert = db.prepare("INSERT INTO spans VALUES (?, ?, ?, ?)");
  const end = db.prepare(`
    UPDATE spans SET ended_at = @now
    WHERE endpoint_id = @endpointId AND (kind = 'held') = @isHold AND (ended_at IS NULL OR ended_at > @now)`);

  return {
    start: (endpointId: number, kind: SpanRecord["kind"], from: number, to: number | null) =>
      void insert.run(endpointId, kind, from, to),
    endHold: (endpointId: number, now: number) => void end.run({ endpointId, now, isHold: 1 }),
    endFault: (endpointId: number, now: number) => void end.run({ endpointId, now, isHold: 0 }),
  };
}
