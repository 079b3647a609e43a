import { createHash, randomUUID, timingSafeEqual } from "node:crypto";
import Database from "better-sqlite3";
import midtrans from "midtrans-client";
import { bug, isCount, origin, required, serve } from "../http.js";

const PRICES = new Map([
  ["batik", 180_000],
  ["scarf", 60_000],
]);
const POSTAGE = 20_000;
const PAID = ["capture", "settlement", "partial_refund", "partial_chargeback"];
const TAKEN_BACK = new Map([
  ["refund", "refunded"],
  ["chargeback", "charged_back"],
  ["deny", "reversed"],
  ["cancel", "reversed"],
]);

const serverKey = required("MIDTRANS_SERVER_KEY");
const snap = new midtrans.Snap({ isProduction: false, serverKey });
snap.httpClient.http_client.defaults.timeout = 3000;
const db = new Database(required("DATABASE_FILE"), { timeout: 1000 });
db.pragma("journal_mode = WAL");
db.exec(`
  CREATE TABLE IF NOT EXISTS orders (
    id TEXT PRIMARY KEY, items TEXT, total INTEGER, status TEXT DEFAULT 'pending',
    transaction_id TEXT, refunded INTEGER DEFAULT 0);
  CREATE TABLE IF NOT EXISTS packing_slips (id INTEGER PRIMARY KEY, order_id TEXT REFERENCES orders);
  CREATE TABLE IF NOT EXISTS payments_to_review (transaction_id TEXT PRIMARY KEY, reason TEXT);
`);
const run = (sql, ...values) => db.prepare(sql).run(...values);
const orderOf = (id) => db.prepare("SELECT * FROM orders WHERE id = ?").get(String(id));
const setStatus = (id, status) => run("UPDATE orders SET status = ? WHERE id = ?", status, id);

function isAuthentic({ order_id, status_code, gross_amount, signature_key }) {
  if (![order_id, status_code, gross_amount, signature_key].every((field) => typeof field === "string")) return false;
  const expected = Buffer.from(
    createHash("sha512")
      .update(order_id + status_code + gross_amount + serverKey)
      .digest("hex"),
  );
  const given = Buffer.from(signature_key);
  return given.length === expected.length && timingSafeEqual(given, expected);
}

function fulfil(id, transactionId) {
  run("UPDATE orders SET status = 'paid', transaction_id = ? WHERE id = ?", transactionId, id);
  run("INSERT INTO packing_slips (order_id) VALUES (?)", id);
}

const apply = db.transaction((payment) => {
  const { transaction_id: transactionId, transaction_status: status, fraud_status: fraud = "accept" } = payment;
  const order = orderOf(payment.order_id);
  const isOwn = order.transaction_id === transactionId;
  const review = (reason) => run("INSERT OR IGNORE INTO payments_to_review VALUES (?, ?)", transactionId, reason);

  if (PAID.includes(status) && fraud === "accept") {
    if (Number(payment.gross_amount) !== order.total || (payment.currency ?? "IDR") !== "IDR")
      return review("wrong amount");
    if (order.status === "cancelled") return;
    const isOpen = !order.transaction_id || (order.status === "reversed" && !isOwn);
    if (!isOpen && !isOwn) return review("second payment");
    if (isOpen || (bug("only-paid-is-done") && order.status !== "paid")) fulfil(order.id, transactionId);
    if (status === "partial_chargeback") review("partial chargeback");
    if (status !== "partial_refund") return;
    // refund_amount is the running total.
    const refunded = Number(payment.refund_amount ?? 0) + (bug("refund-totals-added") ? order.refunded : 0);
    run("UPDATE orders SET refunded = ? WHERE id = ?", refunded, order.id);
    if (refunded >= order.total) setStatus(order.id, "refunded");
    return;
  }

  // A refund or a chargeback can be the first that the shop hears of a payment.
  const isFirstNews = !order.transaction_id && ["refund", "chargeback"].includes(status);
  if (TAKEN_BACK.has(status) && (isOwn || isFirstNews || (bug("old-attempt-reverses") && order.transaction_id))) {
    if (bug("shipped-is-final") && order.status === "shipped") return;
    const refunded = status === "refund" ? order.total : order.refunded;
    run(
      "UPDATE orders SET status = ?, transaction_id = ?, refunded = ? WHERE id = ?",
      TAKEN_BACK.get(status),
      order.transaction_id ?? transactionId,
      refunded,
      order.id,
    );
  } else if (status === "expire" && order.status === "pending") setStatus(order.id, "expired");
});

const turns = new Map();

/** Asks Midtrans and applies its answer, one call at a time for each order, so that no stale answer lands last. */
function sync(orderId, reference) {
  const work = async () => {
    const payment = await snap.transaction.status(encodeURIComponent(reference)).catch((error) => {
      if (Number(error.httpStatusCode) !== 404) throw error;
    });
    if (payment?.order_id !== orderId) return;
    apply.immediate(payment);
    return payment;
  };
  const turn = (turns.get(orderId) ?? Promise.resolve()).then(work, work);
  turns.set(orderId, turn);
  return turn.finally(() => turns.get(orderId) === turn && turns.delete(orderId));
}

serve({
  async "POST /orders"({ json: { items } }) {
    const isQuantity = bug("negative-quantity") ? Number.isInteger : isCount;
    if (!Array.isArray(items) || !items.length) return [422];
    if (!items.every((item) => PRICES.has(item?.sku) && isQuantity(item.quantity))) return [422];
    const lines = items.map(({ sku, quantity }) => ({ name: sku, price: PRICES.get(sku), quantity }));
    const goods = lines.reduce((sum, line) => sum + line.price * line.quantity, 0);
    if (goods <= 0) return [422];
    const id = `INV-${randomUUID()}`;
    const total = goods + POSTAGE;
    run("INSERT INTO orders (id, items, total) VALUES (?, ?, ?)", id, JSON.stringify(lines), total);
    const { redirect_url } = await snap.createTransaction({
      transaction_details: { order_id: id, gross_amount: total },
      item_details: [
        { name: "Goods", price: goods, quantity: 1 },
        { name: "Postage", price: POSTAGE, quantity: 1 },
      ],
      callbacks: { finish: `${origin}/finish` },
    });
    return [201, { id, url: redirect_url }];
  },

  // Snap adds order_id, status_code and transaction_status to this address.
  async "GET /finish"({ query }) {
    const order = orderOf(query.get("order_id"));
    if (!order) return [404];
    if (bug("finish-trusts-query") && query.get("transaction_status") === "settlement" && order.status === "pending") {
      const payment = { order_id: order.id, transaction_id: order.id, gross_amount: order.total };
      apply.immediate({ ...payment, transaction_status: "settlement" });
    } else await sync(order.id, order.id);
    if (bug("finish-cancels-unpaid"))
      run("UPDATE orders SET status = 'cancelled' WHERE id = ? AND status = 'pending'", order.id);
    return [200, { status: orderOf(order.id).status }];
  },

  "POST /admin/orders/:id/ship"({ id }) {
    const { changes } = run("UPDATE orders SET status = 'shipped' WHERE id = ? AND status = 'paid'", id);
    return [changes ? 200 : 409];
  },

  async "POST /notifications"({ json }) {
    if (!isAuthentic(json)) return [403];
    if (!orderOf(json.order_id)) return [200];
    const payment = await sync(
      json.order_id,
      typeof json.transaction_id === "string" ? json.transaction_id : json.order_id,
    );
    // If the status API lags behind the notification, have it sent again.
    const isBehind = json.status_code === "200" && (!payment || payment.transaction_status === "pending");
    return [isBehind ? 503 : 200];
  },
});

if (bug("start-cancels-pending")) run("UPDATE orders SET status = 'cancelled' WHERE status = 'pending'");
