import { attemptTable } from "./attempts.ts";
import { clockTable } from "./clock.ts";
import { openDatabase } from "./database.ts";
import { endpointTable } from "./endpoints.ts";
import { eventTable } from "./events.ts";
import { idempotencyTable } from "./idempotency.ts";
import { logQueries } from "./log.ts";
import { paymentTable } from "./payments.ts";
import { queueQueries } from "./queue.ts";
import { spanTable } from "./spans.ts";

export function openStore(path: string) {
  const db = openDatabase(path);
  const transact = db.transaction((work: () => unknown) => work());
  return {
    clock: clockTable(db),
    endpoints: endpointTable(db),
    payments: paymentTable(db),
    idempotency: idempotencyTable(db),
    events: eventTable(db),
    queue: queueQueries(db),
    attempts: attemptTable(db),
    log: logQueries(db),
    spans: spanTable(db),
    transaction: <T>(work: () => T) => transact(work) as T,
    /** Empties everything but the endpoints and the clock. Ids go on from where they were. */
    clearHistory: () =>
      void db.exec(
        "DELETE FROM attempts; DELETE FROM deliveries; DELETE FROM events; DELETE FROM idempotency_keys; DELETE FROM payments; DELETE FROM spans",
      ),
    close: () => void db.close(),
  };
}

export type Store = ReturnType<typeof openStore>;
