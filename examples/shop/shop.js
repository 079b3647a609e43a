// A small shop that takes payments correctly. To go live, change only `baseUrl` and the keys.
import { randomUUID } from "node:crypto";
import Sqlite from "better-sqlite3";
import Fastify from "fastify";
import { orderPage, productPage, troublePage } from "./pages.js";
import { ProviderError, providerAt } from "./provider.js";
import { isAuthentic } from "./signature.js";

const PRODUCT = { name: "Kopi Gayo, 500 g", price: 150_000, quantity: 1 };

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, amount INTEGER NOT NULL, payment_id TEXT UNIQUE, paid INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE IF NOT EXISTS shipments (order_id TEXT NOT NULL REFERENCES orders);
  CREATE TABLE IF NOT EXISTS refunds (order_id TEXT PRIMARY KEY REFERENCES orders, standing TEXT NOT NULL)`;

const REFUND_STANDINGS = { succeeded: "refunded", pending: "refunding", failed: "unrefunded" };

const TROUBLES = {
  refund_exceeds_amount: "This payment has already been refunded, outside the shop.",
  unreachable: "The payment provider can't be reached. Is <code>hookladder serve</code> running?",
  unauthorized: "The payment provider refused the shop's key. Check <code>KASERA_API_KEY</code>.",
  refund_not_supported: "Only a payment by card can be refunded here.",
  refund_refused: "The refund was refused, and nothing was returned. You can try again.",
};

export function createShop({ baseUrl, apiKey, webhookSecret, database = ":memory:" }) {
  // Anyone could sign with an empty secret.
  if (!webhookSecret) throw new Error("The webhook secret is missing.");
  // The shop is one process, which a wait for a lock would stop altogether.
  const db = new Sqlite(database, { timeout: 0 }).exec("PRAGMA journal_mode = WAL").exec(SCHEMA);
  const app = Fastify({ forceCloseConnections: true }).decorate("db", db);
  app.addHook("onClose", async () => db.close());
  // The signature covers the bytes as they were sent, so bodies are kept raw.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, async (_, body) => body);

  const provider = providerAt(baseUrl, apiKey);

  app.setNotFoundHandler((_, reply) => troublePage(reply, 404, "The shop has no such page or order."));
  // Any other error stays a 500, so that the provider sends its webhook again.
  app.setErrorHandler((error, _, reply) => {
    if (!(error instanceof ProviderError)) throw error;
    console.error(error.message);
    return troublePage(reply, 502, TROUBLES[error.code] ?? "The payment provider refused. The shop's log says why.");
  });

  const orderBy = (id) => db.prepare("SELECT * FROM orders LEFT JOIN refunds ON order_id = id WHERE id = ?").get(id);

  // The guard is on the order, not on the event's id, so it also holds between a webhook and a reconciliation.
  const fulfil = db.transaction((paymentId, amount) => {
    const order = db
      .prepare("UPDATE orders SET paid = 1 WHERE payment_id = ? AND amount = ? AND paid = 0 RETURNING id")
      .get(paymentId, amount);
    if (order) db.prepare("INSERT INTO shipments VALUES (?)").run(order.id);
    return order !== undefined;
  });

  // One key for the order, so a second click or a lost answer can't refund twice. Sent again, it tells how the refund stands.
  async function refund(order) {
    const { status } = await provider
      .create("/refunds", `refund-${order.id}`, { transaction_id: order.payment_id })
      .catch((error) => {
        // The money may have moved. It must not be tried under another key, and a person has to settle it.
        if (error.code === "refund_unresolved") return { status: "pending" };
        throw error;
      });
    db.prepare("INSERT OR REPLACE INTO refunds VALUES (?, ?)").run(order.id, REFUND_STANDINGS[status]);
    return REFUND_STANDINGS[status];
  }

  app.get("/", (_, reply) => productPage(reply, PRODUCT));

  app.post("/orders", async (request, reply) => {
    const id = `order-${randomUUID()}`;
    db.prepare("INSERT INTO orders (id, amount) VALUES (?, ?)").run(id, PRODUCT.price);
    const transaction = await provider.create("/transactions", id, {
      amount: PRODUCT.price,
      external_id: id,
      order_items: [PRODUCT],
      checkout: {},
      return_url: `${request.protocol}://${request.host}/orders/${id}`,
    });
    db.prepare("UPDATE orders SET payment_id = ? WHERE id = ?").run(transaction.id, id);
    return reply.redirect(transaction.checkout_url, 303);
  });

  // Anyone can type `status=succeeded` into a URL, so this page believes only the database and the provider.
  app.get("/orders/:id", async (request, reply) => {
    const order = orderBy(request.params.id);
    if (!order?.payment_id) return reply.callNotFound();
    // The provider sends no webhook for a refund.
    if (order.standing === "refunding")
      return orderPage(reply, order.id, await refund(order).catch(() => order.standing));
    if (order.paid) return orderPage(reply, order.id, order.standing ?? "paid");
    const { status } = await provider.get(`/transactions/${order.payment_id}`);
    return orderPage(reply, order.id, ["pending", "succeeded"].includes(status) ? "waiting" : status);
  });

  // A real shop keeps this for its staff.
  app.post("/orders/:id/refund", async (request, reply) => {
    const order = orderBy(request.params.id);
    if (!order) return reply.callNotFound();
    if (order.paid && !order.standing) await refund(order);
    return reply.redirect(`/orders/${order.id}`, 303);
  });

  app.post("/webhook", (request, reply) => {
    if (!isAuthentic(webhookSecret, request.headers["kasera-signature-v1"], request.body))
      return reply.code(401).send("bad signature");
    let event;
    try {
      event = JSON.parse(request.body);
    } catch {
      return reply.code(400).send("not JSON");
    }
    // Other types, other applications' orders and duplicates all get a 200, or they would come again for 33 hours.
    if (event?.type !== "payment.paid") return "ignored";
    const { payment_request_id, amount, currency, status = "succeeded" } = event.data ?? {};
    if (typeof payment_request_id !== "string" || !Number.isInteger(amount))
      return reply.code(400).send("not a paid event");
    const isOurs = event.livemode === apiKey.startsWith("kp_live_") && currency === "IDR";
    if (!isOurs || status !== "succeeded") return "ignored";
    return fulfil(payment_request_id, amount) ? "fulfilled" : "nothing to do";
  });

  // Once a ladder is exhausted, asking is the only way to learn of a payment. A real shop runs this on a schedule,
  // and keeps it out of public reach.
  app.post("/reconcile", async () => {
    let fulfilled = 0;
    for (let cursor = "", hasMore = true; hasMore; ) {
      const { data, has_more } = await provider.get(`/transactions?status=succeeded&limit=100${cursor}`);
      for (const { id, amount } of data) if (fulfil(id, amount)) fulfilled++;
      hasMore = has_more;
      cursor = `&starting_after=${data.at(-1)?.id}`;
    }
    return { fulfilled };
  });

  return app;
}
