import { randomUUID } from "node:crypto";
import Sqlite from "better-sqlite3";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, amount INTEGER NOT NULL, currency TEXT NOT NULL, status TEXT NOT NULL DEFAULT 'unpaid');
  CREATE TABLE IF NOT EXISTS shipments (order_id TEXT NOT NULL REFERENCES orders)`;

// A payment that has expired or failed may still be followed by one that succeeds.
const IS_UNPAID = "status IN ('unpaid', 'expired', 'failed')";

export function openOrders(path = ":memory:") {
  // The shop is one process, which a wait for a lock would stop altogether.
  const db = new Sqlite(path, { timeout: 0 }).exec("PRAGMA journal_mode = WAL").exec(SCHEMA);
  return {
    add(amount, currency) {
      const id = `order-${randomUUID()}`;
      db.prepare("INSERT INTO orders (id, amount, currency) VALUES (?, ?, ?)").run(id, amount, currency);
      return id;
    },
    find: (id) => db.prepare("SELECT * FROM orders WHERE id = ?").get(String(id)),
    // The guard is on the order, so it holds however many events tell of one payment.
    fulfil: db.transaction((id, amount, currency) => {
      const { changes } = db
        .prepare(`UPDATE orders SET status = 'paid' WHERE id = ? AND amount = ? AND currency = ? AND ${IS_UNPAID}`)
        .run(String(id), Number(amount), String(currency).toUpperCase());
      if (changes > 0) db.prepare("INSERT INTO shipments VALUES (?)").run(id);
    }),
    /** For when no money has come, as "expired" or "failed". Such news may be late, so it never undoes a payment. */
    lapse: (id, status) =>
      db.prepare(`UPDATE orders SET status = ? WHERE id = ? AND ${IS_UNPAID}`).run(status, String(id)),
    /** For when the money has gone back, as "refunded" or "charged back". */
    end: (id, status) => db.prepare("UPDATE orders SET status = ? WHERE id = ?").run(status, String(id)),
  };
}
