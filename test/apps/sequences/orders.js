import { randomUUID } from "node:crypto";
import { bug } from "./bugs.js";
import { atomically, change, one } from "./database.js";
import { release, reserve, ship, shipLate } from "./warehouse.js";

const paidCache = new Set();

export const findOrder = (id) => one("SELECT * FROM orders WHERE id = ?", id);
export const covers = (event, order) => event.amount === order?.amount && event.currency === order?.currency;
const setState = (id, state) => change("UPDATE orders SET state = ? WHERE id = ?", state, id);

export function createOrder() {
  const order = { external_id: `order-${randomUUID()}`, amount: 150_000, currency: "IDR" };
  atomically(() => {
    change("INSERT INTO orders VALUES (?, ?, ?, 'pending')", order.external_id, order.amount, order.currency);
    reserve(order.external_id);
  });
  return order;
}

export function describeOrder(id) {
  const { effects } = one("SELECT count(*) effects FROM shipments WHERE order_id = ?", id);
  return { effects, state: findOrder(id)?.state ?? "unknown" };
}

export function pay(order) {
  if (order.state === "paid") return;
  setState(order.id, "paid");
  paidCache.add(order.id);
  if (order.state === "pending") ship(order);
  else shipLate(order);
}

function lapse(order, outcome) {
  const isPaid = bug("paid-cache-starts-cold") ? paidCache.has(order.id) : order.state === "paid";
  if (!isPaid) setState(order.id, outcome);
}

/** Applies an event to its order. Call it inside a transaction. */
export function settle(event) {
  const order = findOrder(event.orderId);
  if (!order) return;
  // Releasing twice does nothing, so it needn't wait for the check for a duplicate.
  if (event.outcome !== "paid") release(order.id);
  if (!change("INSERT OR IGNORE INTO events (id) VALUES (?)", event.id)) return;
  if (event.outcome !== "paid") lapse(order, event.outcome);
  else if (covers(event, order)) pay(order);
}
