import type { Database } from "better-sqlite3";
import { attemptTable } from "./attempts.ts";
import { clockTable } from "./clock.ts";
import { openDatabase } from "./database.ts";
import { endpointTable } from "./endpoints.ts";
import { eventTable } from "./events.ts";
import type { GatewayClaim } from "./gateway.ts";
import { storedGateway } from "./gateway.ts";
import { idempotencyTable } from "./idempotency.ts";
import { logQueries } from "./log.ts";
import { paymentTable } from "./payments.ts";
import { pruneStatements } from "./prune.ts";
import { queueQueries } from "./queue.ts";
import { refundTable } from "./refunds.ts";
import { spanTable } from "./spans.ts";

function storeOn(db: Database) {
  const transact = db.transaction((work: () => unknown) => work());
  return {
    path: db.name,
    gateway: () => storedGateway(db),
    clock: clockTable(db),
    endpoints: endpointTable(db),
    payments: paymentTable(db),
    idempotency: idempotencyTable(db),
    refunds: refundTable(db),
    events: eventTable(db),
    queue: queueQueries(db),
    attempts: attemptTable(db),
    log: logQueries(db),
    spans: spanTable(db),
    prune: pruneStatements(db),
    transaction: <T>(work: () => T) => transact(work) as T,
    /** Empties everything but the endpoints and the clock. Ids go on from where they were. */
    clearHistory: () =>
      void db.exec(
        "DELETE FROM attempts; DELETE FROM deliveries; DELETE FROM events; DELETE FROM idempotency_keys; DELETE FROM refunds; DELETE FROM payments; DELETE FROM spans",
      ),
    /** Moves the write-ahead log into the file, which frees its space. It throws when there is no room for that. */
    checkpoint: () => void db.pragma("wal_checkpoint(TRUNCATE)"),
    close: () => void db.close(),
  };
}

export type Store = ReturnType<typeof storeOn>;

export const openStore = (path: string, gateway: GatewayClaim): Store => storeOn(openDatabase(path, gateway));
