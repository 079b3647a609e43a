import { randomUUID } from "node:crypto";
import Database from "better-sqlite3";
import Stripe from "stripe";
import { bug, isCount, origin, required, serve } from "../http.js";

const secret = required("STRIPE_WEBHOOK_SECRET");
const stripe = new Stripe(required("STRIPE_SECRET_KEY"), { timeout: 3000, maxNetworkRetries: 1 });
const db = new Database(required("DATABASE_FILE"), { timeout: 1000 });
db.pragma("journal_mode = WAL");
db.exec(`
  CREATE TABLE IF NOT EXISTS products (sku TEXT PRIMARY KEY, price INTEGER, stock INTEGER);
  CREATE TABLE IF NOT EXISTS orders (
    id TEXT PRIMARY KEY, sku TEXT, quantity INTEGER, amount INTEGER, status TEXT DEFAULT 'pending',
    payment_intent TEXT, refunded INTEGER DEFAULT 0);
  CREATE TABLE IF NOT EXISTS parcels (id INTEGER PRIMARY KEY, order_id TEXT REFERENCES orders, quantity INTEGER);
  CREATE TABLE IF NOT EXISTS payments_to_review (payment_intent TEXT PRIMARY KEY, reason TEXT);
  CREATE TABLE IF NOT EXISTS reversals (payment_intent TEXT PRIMARY KEY, refunded INTEGER, lost INTEGER);
  INSERT OR IGNORE INTO products VALUES ('lamp', 4500, 100000);
`);
const get = (sql, ...values) => db.prepare(sql).get(...values);
const run = (sql, ...values) => db.prepare(sql).run(...values);
const atomically = (work) => db.transaction(work).immediate();
const orderOf = (id) => get("SELECT * FROM orders WHERE id = ?", id ?? null);
const setStatus = (id, status) => run("UPDATE orders SET status = ? WHERE id = ?", status, id);

/** Brings an order in line with what was taken back from its payment. False if nothing is left of it. */
function applyReversals(intent) {
  const order = get("SELECT * FROM orders WHERE payment_intent = ?", intent);
  const reversal = get("SELECT * FROM reversals WHERE payment_intent = ?", intent);
  if (!order || !reversal) return true;
  run("UPDATE orders SET refunded = ? WHERE id = ?", reversal.refunded, order.id);
  const isRefunded = reversal.refunded >= (bug("partial-refund-cancels") ? 1 : order.amount);
  if (!reversal.lost && !isRefunded) return true;
  setStatus(order.id, reversal.lost ? "charged_back" : "refunded");
  return false;
}

function reverse(intent, refunded, lost) {
  if (!intent) return;
  atomically(() => {
    if (bug("early-refund-dropped") && !get("SELECT 1 FROM orders WHERE payment_intent = ?", intent)) return;
    run(
      `INSERT INTO reversals VALUES (?, ?, ?) ON CONFLICT DO UPDATE
       SET refunded = max(refunded, excluded.refunded), lost = max(lost, excluded.lost)`,
      intent,
      refunded,
      lost,
    );
    applyReversals(intent);
  });
}

function fulfil(orderId, session, readEarlier) {
  atomically(() => {
    const order = readEarlier ?? orderOf(orderId);
    if (!order) return;
    const intent = session.payment_intent;
    const review = (reason) => run("INSERT OR IGNORE INTO payments_to_review VALUES (?, ?)", intent, reason);
    if (session.amount_total !== order.amount || session.currency !== "usd") return review("wrong amount");
    if (order.payment_intent && order.payment_intent !== intent) return review("second payment");
    if (order.payment_intent) {
      if (bug("repeat-unships") && order.status === "shipped") setStatus(order.id, "paid");
      return;
    }
    run("UPDATE orders SET status = 'paid', payment_intent = ? WHERE id = ?", intent, order.id);
    if (!applyReversals(intent)) return;
    run("INSERT INTO parcels (order_id, quantity) VALUES (?, ?)", order.id, order.quantity);
    run("UPDATE products SET stock = stock - ? WHERE sku = ?", order.quantity, order.sku);
  });
}

function handle({ type, data }) {
  const object = data?.object ?? {};
  const close = (status) =>
    run("UPDATE orders SET status = ? WHERE id = ? AND status = 'pending'", status, object.client_reference_id ?? null);
  switch (type) {
    case "checkout.session.completed":
    case "checkout.session.async_payment_succeeded":
      if (object.payment_status === "paid") fulfil(object.client_reference_id, object);
      return;
    case "checkout.session.async_payment_failed":
      return close("failed");
    case "checkout.session.expired":
      return close("expired");
    case "charge.refunded":
      return reverse(object.payment_intent, object.amount_refunded, 0);
    case "charge.dispute.closed":
      if (object.status === "lost" || bug("won-dispute-cancels")) reverse(object.payment_intent, 0, 1);
  }
}

serve({
  async "POST /orders"({ json: { sku, quantity, price } }) {
    const product = get("SELECT * FROM products WHERE sku = ?", String(sku));
    if (!product || !isCount(quantity)) return [422];
    const unitAmount = bug("price-from-cart") ? (price ?? product.price) : product.price;
    const id = `ord_${randomUUID()}`;
    run("INSERT INTO orders (id, sku, quantity, amount) VALUES (?, ?, ?, ?)", id, sku, quantity, unitAmount * quantity);
    const session = await stripe.checkout.sessions.create({
      mode: "payment",
      client_reference_id: id,
      line_items: [{ quantity, price_data: { currency: "usd", unit_amount: unitAmount, product_data: { name: sku } } }],
      success_url: `${origin}/success?order=${id}&session_id={CHECKOUT_SESSION_ID}`,
      cancel_url: `${origin}/orders/${id}`,
    });
    return [201, { id, url: session.url }];
  },

  async "GET /success"({ query }) {
    const order = orderOf(query.get("order"));
    if (!order || !query.get("session_id")) return [404];
    const session = await stripe.checkout.sessions.retrieve(query.get("session_id")).catch((error) => {
      if (error.statusCode !== 404) throw error;
    });
    if (!session) return [404];
    if (session.client_reference_id !== order.id && !bug("any-session-pays")) return [404];
    const isPaid = bug("complete-means-paid") ? session.status === "complete" : session.payment_status === "paid";
    if (isPaid) fulfil(order.id, session, bug("return-races-webhook") ? order : undefined);
    return [200, { status: orderOf(order.id).status }];
  },

  "GET /orders/:id"({ id }) {
    const order = orderOf(id);
    return order ? [200, { status: order.status, amount: order.amount, refunded: order.refunded }] : [404];
  },

  "POST /admin/orders/:id/ship"({ id }) {
    const { changes } = run("UPDATE orders SET status = 'shipped' WHERE id = ? AND status = 'paid'", id);
    return [changes ? 200 : 409];
  },

  "POST /webhooks/stripe"({ body, headers }) {
    let event;
    try {
      event = stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret);
    } catch {
      return [400];
    }
    handle(event);
    return [200];
  },
});
