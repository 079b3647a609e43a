import { openSqlite } from "../shared/sqlite.ts";
import type { PaidEvent } from "./events.ts";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS inbox (
    event_id TEXT NOT NULL UNIQUE, -- the duplicate guard: of two copies at the same moment, one gets in
    event TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',
    tries INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER NOT NULL DEFAULT 0,
    error TEXT
  );
  CREATE INDEX IF NOT EXISTS inbox_by_state ON inbox (state, due_at);
  CREATE TABLE IF NOT EXISTS orders (external_id TEXT PRIMARY KEY, amount INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS fulfilments (payment_id TEXT NOT NULL, external_id TEXT, amount INTEGER NOT NULL);`;

/** The receiver's own database: the events that it has acknowledged, its orders, and what it has fulfilled. */
export function openInbox(path: string) {
  const db = openSqlite(path).exec(SCHEMA);
  const run = (sql: string, ...values: unknown[]) => db.prepare(sql).run(values).changes;
  const number = (sql: string, value: string | null) => db.prepare<[string | null], number>(sql).pluck().get(value);

  return {
    /** False for a duplicate. */
    store: (event: PaidEvent) =>
      run(
        "INSERT INTO inbox (event_id, event) VALUES (?, ?) ON CONFLICT (event_id) DO NOTHING",
        event.id,
        JSON.stringify(event),
      ) > 0,

    nextWaiting() {
      const sql = "SELECT event, tries, due_at AS dueAt FROM inbox WHERE state = 'waiting' ORDER BY due_at LIMIT 1";
      const row = db.prepare<[], { event: string; tries: number; dueAt: number }>(sql).get();
      return row && { ...row, event: JSON.parse(row.event) as PaidEvent };
    },

    /** One transaction, so a crash can't leave the order fulfilled and its event still waiting. */
    fulfil({ id, data }: PaidEvent): void {
      db.transaction(() => {
        run("INSERT INTO fulfilments VALUES (?, ?, ?)", data.payment_request_id, data.external_id ?? null, data.amount);
        run("UPDATE inbox SET state = 'done', error = NULL WHERE event_id = ?", id);
      })();
    },

    /** For an event that needs no work. */
    dismiss: (eventId: string) => void run("UPDATE inbox SET state = 'done', error = NULL WHERE event_id = ?", eventId),

    /** With no `retryAt`, the event waits for a person. */
    fail(eventId: string, error: string, retryAt: number | undefined): void {
      const sql = "UPDATE inbox SET state = ?, due_at = ?, error = ?, tries = tries + 1 WHERE event_id = ?";
      run(sql, retryAt === undefined ? "failed" : "waiting", retryAt ?? 0, error, eventId);
    },

    failed: () => db.prepare("SELECT event_id, tries, error FROM inbox WHERE state = 'failed'").all(),
    reprocessFailed: () => run("UPDATE inbox SET state = 'waiting', tries = 0 WHERE state = 'failed'"),

    addOrder: (externalId: string, amount: number) => void run("INSERT INTO orders VALUES (?, ?)", externalId, amount),
    amountDue: (externalId: string | null) => number("SELECT amount FROM orders WHERE external_id = ?", externalId),
    fulfilmentsBy: (column: "payment_id" | "external_id", id: string) =>
      number(`SELECT count(*) FROM fulfilments WHERE ${column} = ?`, id) ?? 0,
    close: () => void db.close(),
  };
}

export type Inbox = ReturnType<typeof openInbox>;
