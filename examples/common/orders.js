import { randomUUID } from "node:crypto";
import Sqlite from "better-sqlite3";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, amount INTEGER NOT NULL, currency TEXT NOT NULL, status TEXT NOT NULL DEFAULT 'unpaid');
  CREATE TABLE IF NOT EXISTS shipments (order_id TEXT NOT NULL REFERENCES orders)`;

export function openOrders(path = ":memory:") {
  // The shop is one process, which a wait for a lock would stop altogether.
  const db = new Sqlite(path, { timeout: 0 }).exec("PRAGMA journal_mode = WAL").exec(SCHEMA);
  return {
    add(amount, currency) {
      const id = `order-${randomUUID()}`;
      db.prepare("INSERT INTO orders (id, amount, currency) VALUES (?, ?, ?)").run(id, amount, currency);
      return id;
    },
    find: (id) => db.prepare("SELECT id, status = 'paid' AS paid FROM orders WHERE id = ?").get(id),
    // The guard is on the order, so it holds however many events tell of one payment.
    fulfil: db.transaction((id, amount, currency) => {
      const { changes } = db
        .prepare("UPDATE orders SET status = 'paid' WHERE id = ? AND amount = ? AND currency = ? AND status = 'unpaid'")
        .run(String(id), Number(amount), String(currency).toUpperCase());
      if (changes > 0) db.prepare("INSERT INTO shipments VALUES (?)").run(id);
    }),
    /** For when the money has gone back, as "refunded" or "charged back". */
    end: (id, status) => db.prepare("UPDATE orders SET status = ? WHERE id = ?").run(status, String(id)),
  };
}
