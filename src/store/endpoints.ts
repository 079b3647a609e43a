import type { Database } from "better-sqlite3";
import type { Mode } from "../shared/vocabulary.ts";

export type FaultEffect =
  | { kind: "refuse" | "timeout" | "lost_ack" }
  | { kind: "status"; status: number }
  | { kind: "duplicate"; copies: number }
  | { kind: "delay"; byMs: number };

export type FaultRecord = FaultEffect & {
  startedAt: number;
  endsAt: number | null;
  timesLeft: number | null;
  event?: string;
};

export interface EndpointRecord {
  id: number;
  publicId: string;
  mode: Mode;
  name: string;
  url: string | null;
  enabled: boolean;
  removed: boolean;
  /** Null for all, also those that a profile gains later. None for a URL that only single payments name. */
  events: string[] | null;
  secret: string;
  previousSecret: string | null;
  previousSecretExpiresAt: number | null;
  secretWasGiven: boolean;
  /** The one that its events are written in. Null for the account's. */
  apiVersion: string | null;
  configured: { name?: string; secret?: string; events?: string[]; enabled?: boolean };
  /** The last one that was started, which may have run out. */
  fault: FaultRecord | null;
}

type Row = Omit<EndpointRecord, "enabled" | "removed" | "events" | "fault" | "secretWasGiven" | "configured"> & {
  secretWasGiven: number;
  configured: string;
  fault: string | null;
  enabled: number;
  removed: number;
  events: string;
};

export function endpointTable(db: Database) {
  const selectAll = db.prepare<[], Row>(`
    SELECT id, public_id AS publicId, mode, name, url, enabled, removed, events, secret,
      previous_secret AS previousSecret, previous_secret_expires_at AS previousSecretExpiresAt,
      secret_was_given AS secretWasGiven, configured, fault, api_version AS apiVersion
    FROM endpoints ORDER BY id`);
  const upsert = db.prepare<Row>(`
    INSERT INTO endpoints (id, public_id, mode, name, url, enabled, removed, events, secret,
      previous_secret, previous_secret_expires_at, secret_was_given, configured, fault, api_version)
    VALUES (@id, @publicId, @mode, @name, @url, @enabled, @removed, @events, @secret,
      @previousSecret, @previousSecretExpiresAt, @secretWasGiven, @configured, @fault, @apiVersion)
    ON CONFLICT (id) DO UPDATE SET name = @name, url = @url, enabled = @enabled, removed = @removed, events = @events,
      secret = @secret, previous_secret = @previousSecret, previous_secret_expires_at = @previousSecretExpiresAt,
      secret_was_given = @secretWasGiven, configured = @configured, fault = @fault, api_version = @apiVersion`);

  return {
    loadAll: (): EndpointRecord[] =>
      selectAll.all().map((row) => ({
        ...row,
        enabled: row.enabled === 1,
        removed: row.removed === 1,
        events: JSON.parse(row.events),
        secretWasGiven: row.secretWasGiven === 1,
        configured: JSON.parse(row.configured),
        fault: row.fault === null ? null : JSON.parse(row.fault),
      })),

    deleteAll: () => void db.exec("DELETE FROM spans; DELETE FROM endpoints"),

    save(endpoint: EndpointRecord): void {
      const { enabled, removed, events, fault } = endpoint;
      upsert.run({
        ...endpoint,
        enabled: Number(enabled),
        removed: Number(removed),
        events: JSON.stringify(events),
        secretWasGiven: Number(endpoint.secretWasGiven),
        configured: JSON.stringify(endpoint.configured),
        fault: fault && JSON.stringify(fault),
      });
    },
  };
}

export function graceEnd({ previousSecretExpiresAt }: EndpointRecord, now: number): number | null {
  return previousSecretExpiresAt !== null && now < previousSecretExpiresAt ? previousSecretExpiresAt : null;
}

export function activeFault({ fault }: { fault: FaultRecord | null }, now: number): FaultRecord | null {
  return fault && fault.timesLeft !== 0 && now < (fault.endsAt ?? Infinity) ? fault : null;
}

export const isRecipient = ({ events }: EndpointRecord) => events?.length === 0;
