import { randomUUID } from "node:crypto";
import Database from "better-sqlite3";
import { DATABASE } from "./config.js";

const db = new Database(DATABASE);
db.pragma("journal_mode = WAL");
db.pragma("synchronous = OFF");
db.exec(`
  CREATE TABLE IF NOT EXISTS orders (
    id TEXT PRIMARY KEY, amount INTEGER NOT NULL, currency TEXT NOT NULL, state TEXT NOT NULL, payment_id TEXT
  );
  CREATE TABLE IF NOT EXISTS shipments (once_per TEXT PRIMARY KEY, order_id TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS shipments_by_order ON shipments (order_id);
  CREATE VIEW IF NOT EXISTS shipped_orders AS
    SELECT *, (SELECT count(*) FROM shipments WHERE order_id = orders.id) AS shipments FROM orders;
`);
const sql = {
  create: db.prepare("INSERT INTO orders VALUES (@id, @amount, @currency, 'pending', NULL)"),
  find: db.prepare("SELECT * FROM shipped_orders WHERE id = ?"),
  setState: db.prepare("UPDATE orders SET state = ? WHERE id = ?"),
  setUnpaidState: db.prepare("UPDATE orders SET state = ? WHERE id = ? AND payment_id IS NULL"),
  setPaid: db.prepare("UPDATE orders SET state = 'paid', payment_id = ? WHERE id = ?"),
  ship: db.prepare("INSERT OR IGNORE INTO shipments VALUES (?, ?)"),
  unbalanced: db.prepare("SELECT count(*) FROM shipped_orders WHERE shipments != (state IN ('paid', 'reversed'))"),
};

/** An outage stops only webhook work, which all starts at findOrder or fulfil, so its results can still be read. */
export const outage = { active: false };

export function createOrder({ amount, currency }) {
  const order = { id: `order-${randomUUID()}`, amount, currency };
  sql.create.run(order);
  return order;
}

export function findOrder(id) {
  if (outage.active) throw new Error("the database is down");
  return typeof id === "string" ? sql.find.get(id) : undefined;
}

/** Ships at most once for each `oncePer`. Only the default, the order itself, is sound. */
export const fulfil = db.transaction((orderId, payment, oncePer = orderId) => {
  const order = findOrder(orderId);
  if (order.state === "reversed" && order.payment_id === payment.id) return;
  if (payment.amount !== order.amount || payment.currency?.toUpperCase() !== order.currency) {
    markUnpaid(orderId, "review");
    return;
  }
  sql.ship.run(oncePer, orderId);
  sql.setPaid.run(payment.id ?? orderId, orderId);
}).immediate;

/** No gateway keeps events in order, so news of a wait, a failure or an expiry leaves a paid order alone. */
export function markUnpaid(orderId, state) {
  sql.setUnpaidState.run(state, orderId);
}

export function overwriteState(orderId, state) {
  sql.setState.run(state, orderId);
}

export function describeOrder(id) {
  const order = sql.find.get(id);
  return { effects: order?.shipments ?? 0, state: order?.state ?? "unknown" };
}

/** True when each order that was paid has one shipment, and no other order has any. */
export function booksBalance() {
  return sql.unbalanced.pluck().get() === 0;
}
