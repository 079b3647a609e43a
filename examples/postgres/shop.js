// A shop on PostgreSQL, with a stock count and a receipt by mail.
import Fastify from "fastify";
import pg from "pg";
import Stripe from "stripe";

const { STRIPE_SECRET_KEY, STRIPE_WEBHOOK_SECRET, DATABASE_URL, RESEND_API_KEY, PORT = 3000 } = process.env;
// Anyone could sign with an empty secret.
if (!STRIPE_WEBHOOK_SECRET) throw new Error("STRIPE_WEBHOOK_SECRET isn't set.");

const PAID_EVENTS = ["checkout.session.completed", "checkout.session.async_payment_succeeded"];

// One statement is one transaction. Its guard is on the order, so it holds however many events tell of one payment.
const FULFIL = `
  WITH paid AS (
    UPDATE orders SET status = 'paid', payment_intent = $3 WHERE id = $1 AND amount = $2 AND status = 'unpaid' RETURNING *
  ), packed AS (
    INSERT INTO parcels (order_id) SELECT id FROM paid
  ), taken AS (
    UPDATE goods SET on_hand = on_hand - 1 WHERE id IN (SELECT goods_id FROM paid)
  )
  SELECT id, email FROM paid`;

const isReversal = ({ type, data }) =>
  (type === "charge.refunded" && data.object.refunded) ||
  (type === "charge.dispute.closed" && data.object.status === "lost");

const stripe = new Stripe(STRIPE_SECRET_KEY, { timeout: 3000, maxNetworkRetries: 0 });
const pool = new pg.Pool({ connectionString: DATABASE_URL });
// Without this, the loss of an idle connection would end the process.
pool.on("error", (error) => console.error(error.message));

const sendReceipt = ({ id, email }) =>
  fetch("https://api.resend.com/emails", {
    method: "POST",
    headers: { Authorization: `Bearer ${RESEND_API_KEY}`, "Content-Type": "application/json" },
    body: JSON.stringify({
      from: "shop@example.com",
      to: email,
      subject: "Your receipt",
      text: `Order ${id} is paid.`,
    }),
    signal: AbortSignal.timeout(3000),
  });

const app = Fastify({ forceCloseConnections: true });

app.post("/orders", async ({ body, protocol, host }, reply) => {
  const {
    rows: [order],
  } = await pool.query(
    "INSERT INTO orders (email, goods_id, amount) SELECT $1, id, price FROM goods WHERE id = 'coffee' RETURNING *",
    [body.email],
  );
  const session = await stripe.checkout.sessions.create({
    mode: "payment",
    client_reference_id: order.id,
    line_items: [
      { quantity: 1, price_data: { currency: "usd", unit_amount: order.amount, product_data: { name: "Coffee" } } },
    ],
    success_url: `${protocol}://${host}/thanks`,
  });
  return reply.redirect(session.url, 303);
});

app.get("/thanks", () => "Thank you. Your receipt comes by mail.");

await app.register(async (webhooks) => {
  // The signature covers the bytes as they were sent, so the body is kept raw.
  webhooks.removeAllContentTypeParsers();
  webhooks.addContentTypeParser("*", { parseAs: "buffer" }, async (_, body) => body);
  webhooks.post("/webhook", async ({ body, headers }, reply) => {
    let event;
    try {
      event = stripe.webhooks.constructEvent(body, headers["stripe-signature"], STRIPE_WEBHOOK_SECRET);
    } catch {
      return reply.code(400).send();
    }
    if (isReversal(event)) {
      const { payment_intent } = event.data.object;
      await pool.query("UPDATE orders SET status = 'reversed' WHERE payment_intent = $1", [payment_intent]);
      return "done";
    }
    if (!PAID_EVENTS.includes(event.type)) return "ignored";
    if (typeof event.data?.object?.id !== "string") return reply.code(400).send();
    // If this or the database throws, the shop answers with an error, and Stripe sends the event again.
    const session = await stripe.checkout.sessions.retrieve(event.data.object.id);
    const { client_reference_id: id, payment_status, amount_total, currency } = session;
    if (payment_status === "unpaid" || currency !== "usd" || !/^[\da-f-]{36}$/.test(id)) return "ignored";
    const { rows } = await pool.query(FULFIL, [id, amount_total, session.payment_intent]);
    // After the commit, and the order stands whatever becomes of the mail.
    for (const order of rows) await sendReceipt(order).catch((error) => console.error(error.message));
    return "done";
  });
});

console.log(`The example shop is at ${await app.listen({ host: "127.0.0.1", port: Number(PORT) })}`);
