import type { Database } from "better-sqlite3";
import { attemptTable } from "./attempts.ts";
import { clockTable } from "./clock.ts";
import { openDatabase } from "./database.ts";
import { endpointTable } from "./endpoints.ts";
import { eventTable } from "./events.ts";
import { type GatewayClaim, storedGateway } from "./gateway.ts";
import { idempotencyTable } from "./idempotency.ts";
import { logQueries } from "./log.ts";
import { objectTable } from "./objects.ts";
import { paymentTable } from "./payments.ts";
import { pruneStatements } from "./prune.ts";
import { queueQueries } from "./queue.ts";
import { refundTable } from "./refunds.ts";
import { spanTable } from "./spans.ts";
import { timerTable } from "./timers.ts";

function storeOn(db: Database) {
  const transact = db.transaction((work: () => unknown) => work());
  return {
    path: db.name,
    gateway: () => storedGateway(db),
    clock: clockTable(db),
    endpoints: endpointTable(db),
    payments: paymentTable(db),
    objects: objectTable(db),
    timers: timerTable(db),
    idempotency: idempotencyTable(db),
    refunds: refundTable(db),
    events: eventTable(db),
    queue: queueQueries(db),
    attempts: attemptTable(db),
    log: logQueries(db),
    spans: spanTable(db),
    prune: pruneStatements(db),
    transaction: <T>(work: () => T) => transact(work) as T,
    /** Empties the log and the payments, and calls off what was due on the main clock. Ids go on from where they were. */
    clearHistory: () =>
      void db.exec(`
        DELETE FROM attempts; DELETE FROM deliveries; DELETE FROM events; DELETE FROM spans;
        DELETE FROM refunds; DELETE FROM payments; DELETE FROM timers WHERE clock_id IS NULL;
        DELETE FROM idempotency_keys WHERE payment_id IS NOT NULL`),
    clearObjects: () =>
      void db.exec("DELETE FROM timers; DELETE FROM objects; DELETE FROM clocks; DELETE FROM idempotency_keys"),
    /** Moves the write-ahead log into the file, which frees its space. It throws when there is no room for that. */
    checkpoint: () => void db.pragma("wal_checkpoint(TRUNCATE)"),
    close: () => void db.close(),
  };
}

export type Store = ReturnType<typeof storeOn>;

export const openStore = (path: string, gateway: GatewayClaim): Store => storeOn(openDatabase(path, gateway));
