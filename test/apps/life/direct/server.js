import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import Stripe from "stripe";
import { bug, isCount, required, serve } from "../http.js";

const DOLLARS = new Map([["notebook", 19.99]]);

const secret = required("STRIPE_WEBHOOK_SECRET");
const stripe = new Stripe(required("STRIPE_SECRET_KEY"), { timeout: 3000, maxNetworkRetries: 0 });
const file = required("ORDERS_FILE");

let unsaved;
const load = () => unsaved ?? (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : []);
const find = (id) => load().find((order) => order.id === id);

function write(orders) {
  writeFileSync(`${file}.new`, JSON.stringify(orders), { flush: true });
  renameSync(`${file}.new`, file);
}

function save(order, orders = load()) {
  const next = [...orders.filter(({ id }) => id !== order.id), order];
  if (!bug("writes-are-deferred")) return write(next);
  if (!unsaved)
    setTimeout(() => {
      write(unsaved);
      unsaved = undefined;
    }, 2000);
  unsaved = next;
}

/** Tries twice, since an answer can be lost after the card was charged. */
async function charge(order, paymentMethod, attempt = 1) {
  try {
    return await stripe.paymentIntents.create(
      {
        amount: order.amount,
        currency: "usd",
        confirm: true,
        payment_method: paymentMethod,
        automatic_payment_methods: { enabled: true, allow_redirects: "never" },
        metadata: { order_id: order.id },
      },
      { idempotencyKey: bug("retry-charges-again") ? randomUUID() : order.id },
    );
  } catch (error) {
    if (attempt === 2 || error.statusCode < 500) throw error;
    return charge(order, paymentMethod, attempt + 1);
  }
}

/** Events come in any order, so each adds what it knows of a payment, and the order's status follows from the sum. */
function record(order, intentId, { received, currency, refunded = 0, lost = false }) {
  order.payments[intentId] ??= { refunded: 0, lost: false };
  const payment = order.payments[intentId];
  payment.refunded = bug("last-refund-wins") && refunded ? refunded : Math.max(payment.refunded, refunded);
  payment.lost ||= lost;
  const isGood = received === order.amount && currency === "usd";
  const isFirst = isGood && !order.paidBy;
  if (isFirst) order.paidBy = intentId;
  if (order.paidBy !== intentId) {
    if (received !== undefined) payment.needsReview = true;
    if (bug("any-refund-cancels") && refunded >= order.amount) order.status = "refunded";
    return;
  }
  const isRevived = bug("repeat-revives-refunded") && isGood && order.status === "refunded";
  if (payment.lost) order.status = "charged_back";
  else if (payment.refunded >= order.amount && !isRevived) order.status = "refunded";
  else if (isFirst || isRevived) {
    order.status = "paid";
    order.parcels.push({ quantity: order.quantity });
  } else if (order.status === "refunded") order.status = "paid";
}

async function handle({ type, data }) {
  const object = data?.object ?? {};
  if (type === "payment_intent.succeeded" || type === "payment_intent.payment_failed") {
    const order = find(object.metadata?.order_id);
    if (!order) return;
    if (type === "payment_intent.succeeded")
      record(order, object.id, { received: object.amount_received, currency: object.currency });
    else if (order.status === "pending") order.status = "failed";
    return save(order);
  }
  const lost = type === "charge.dispute.closed" && object.status === "lost";
  if ((type !== "charge.refunded" && !lost) || !object.payment_intent) return;
  // A dispute has metadata of its own, which is empty. The order's id is on the intent.
  const { metadata } =
    lost && bug("dispute-has-no-order") ? object : await stripe.paymentIntents.retrieve(object.payment_intent);
  const order = find(metadata?.order_id);
  if (!order) return;
  record(order, object.payment_intent, lost ? { lost } : { refunded: object.amount_refunded });
  save(order);
}

serve({
  async "POST /orders"({ json: { sku, quantity, payment_method } }) {
    if (!DOLLARS.has(sku) || !isCount(quantity) || typeof payment_method !== "string") return [422];
    const amount = Math.round(DOLLARS.get(sku) * 100) * quantity;
    const order = { id: `ord_${randomUUID()}`, sku, quantity, amount, status: "pending", payments: {}, parcels: [] };
    if (!bug("saved-after-charge")) save(order);
    const before = load();
    let intent;
    try {
      intent = await charge(order, payment_method);
    } catch (error) {
      // The order stays: if the card was charged after all, the webhook says so.
      if (error.type === "StripeCardError") return [402, { id: order.id }];
      throw error;
    }
    if (bug("stale-file-written-back")) save({ ...order, intent: intent.id }, before);
    else save({ ...(find(order.id) ?? order), intent: intent.id });
    return [201, { id: order.id, client_secret: intent.client_secret }];
  },

  "GET /orders/:id"({ id }) {
    const order = find(id);
    if (!order) return [200, { effects: 0, state: "unknown" }];
    return [
      200,
      { effects: order.parcels.length, state: order.status, refunded: order.payments[order.paidBy]?.refunded ?? 0 },
    ];
  },

  "POST /admin/orders/:id/ship"({ id }) {
    const order = find(id);
    if (order?.status !== "paid") return [409];
    save({ ...order, status: "shipped" });
    return [200];
  },

  async "POST /webhooks/stripe"({ body, headers }) {
    let event;
    try {
      event = stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret);
    } catch {
      return [400];
    }
    await handle(event);
    return [200];
  },
});
