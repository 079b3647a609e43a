// A small shop that takes payments correctly. To go live, change only `baseUrl` and the keys.
import { randomUUID } from "node:crypto";
import Sqlite from "better-sqlite3";
import Fastify from "fastify";
import { addTestRoutes } from "../common/test-routes.js";
import { isAuthentic } from "./signature.js";

const PRODUCT = { name: "Kopi Gayo, 500 g", price: 150_000, quantity: 1 };

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, amount INTEGER NOT NULL, payment_id TEXT UNIQUE, paid INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE IF NOT EXISTS shipments (order_id TEXT NOT NULL REFERENCES orders)`;

// Only the shop's own text goes into these pages. Anything from a request would need escaping.
const page = (reply, body) =>
  reply
    .type("text/html; charset=utf-8")
    .send(`<!doctype html><meta name="viewport" content="width=device-width"><title>Example shop</title>${body}`);

export function createShop({ baseUrl, apiKey, webhookSecret, database = ":memory:", hasTestRoutes = false }) {
  // Anyone could sign with an empty secret.
  if (!webhookSecret) throw new Error("The webhook secret is missing.");
  const db = new Sqlite(database).exec("PRAGMA journal_mode = WAL").exec(SCHEMA);
  const app = Fastify({ forceCloseConnections: true });
  app.addHook("onClose", async () => db.close());
  // The signature covers the bytes as they were sent, so bodies are kept raw.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, async (_, body) => body);

  async function callProvider(path, { headers, ...init } = {}) {
    const response = await fetch(`${baseUrl}/v1${path}`, {
      ...init,
      headers: { Authorization: `Bearer ${apiKey}`, ...headers },
    });
    if (!response.ok) throw new Error(`The provider answered ${response.status}: ${await response.text()}`);
    return response.json();
  }

  // The guard is on the order, not on the event's id, so it also holds between a webhook and a reconciliation.
  const fulfil = db.transaction((paymentId, amount) => {
    const order = db
      .prepare("UPDATE orders SET paid = 1 WHERE payment_id = ? AND amount = ? AND paid = 0 RETURNING id")
      .get(paymentId, amount);
    if (order) db.prepare("INSERT INTO shipments VALUES (?)").run(order.id);
    return order !== undefined;
  });

  app.get("/", (_, reply) =>
    page(reply, `<h1>${PRODUCT.name}</h1><form method="post" action="/orders"><button>Buy</button></form>`),
  );

  app.post("/orders", async (request, reply) => {
    const id = `order-${randomUUID()}`;
    db.prepare("INSERT INTO orders (id, amount) VALUES (?, ?)").run(id, PRODUCT.price);
    const transaction = await callProvider("/transactions", {
      method: "POST",
      headers: { "Content-Type": "application/json", "Idempotency-Key": id },
      body: JSON.stringify({
        amount: PRODUCT.price,
        external_id: id,
        order_items: [PRODUCT],
        checkout: {},
        return_url: `${request.protocol}://${request.host}/orders/${id}`,
      }),
    });
    db.prepare("UPDATE orders SET payment_id = ? WHERE id = ?").run(transaction.id, id);
    return reply.redirect(transaction.checkout_url, 303);
  });

  // Anyone can type `status=succeeded` into a URL, so this page believes only the database.
  app.get("/orders/:id", (request, reply) => {
    const order = db.prepare("SELECT id, paid FROM orders WHERE id = ?").get(request.params.id);
    if (!order) return reply.callNotFound();
    return page(
      reply,
      `<h1>${order.paid ? "Paid, and on its way" : 'Not paid yet. <a href="">Look again</a>'}</h1><p>${order.id}</p>`,
    );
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

  // Once a ladder is exhausted, asking is the only way to learn of a payment. A real shop runs this on a schedule.
  app.post("/reconcile", async () => {
    let fulfilled = 0;
    for (let cursor = "", hasMore = true; hasMore; ) {
      const { data, has_more } = await callProvider(`/transactions?status=succeeded&limit=100${cursor}`);
      for (const { id, amount } of data) if (fulfil(id, amount)) fulfilled++;
      hasMore = has_more;
      cursor = `&starting_after=${data.at(-1)?.id}`;
    }
    return { fulfilled };
  });

  // For `--probe`. A real shop keeps this, and /reconcile, out of public reach.
  app.get("/shipments", (request) =>
    String(
      db.prepare("SELECT count(*) FROM shipments WHERE order_id = ?").pluck().get(String(request.query.external_id)),
    ),
  );

  if (hasTestRoutes) addTestRoutes(app, db);
  return app;
}
