// A coffee roastery. Stripe's events go into an inbox, and a worker turns a paid cart into an order.
import Fastify from "fastify";
import { UniqueConstraintError } from "sequelize";
import Stripe from "stripe";
import { Audit, Cart, Coffee, Customer, Hit, Login, StripeEvent } from "./models.js";
import { startWorkers } from "./worker.js";

const { BUG, PORT, STRIPE_SECRET_KEY, STRIPE_WEBHOOK_SECRET } = process.env;
if (!STRIPE_WEBHOOK_SECRET) throw new Error("STRIPE_WEBHOOK_SECRET is not set");
const stripe = new Stripe(STRIPE_SECRET_KEY);
const app = Fastify({ logger: { level: "error" } });

app.addHook("onResponse", async ({ method, url }, { statusCode, elapsedTime }) => {
  await Hit.create({ route: `${method} ${url}`, status: statusCode, ms: elapsedTime }).catch(() => {});
});

app.post("/signup", async (request, reply) => {
  const customer = await Customer.create({ email: request.body.email });
  const { token } = await Login.create({ customerId: customer.id });
  await Audit.create({ subject: `customer:${customer.id}`, action: "signed up" });
  return reply.header("set-cookie", `login=${token}; Path=/; HttpOnly`).send({ id: customer.id });
});

app.post("/checkout", async (request, reply) => {
  const token = /\blogin=([0-9a-f-]{36})/.exec(request.headers.cookie)?.[1];
  const login = token && (await Login.findByPk(token));
  if (!login) return reply.code(401).send({ error: "Sign up first" });
  await login.update({ lastSeenAt: new Date() });
  const { bags } = request.body;
  // Always in the order of their ids, so that two orders can't deadlock on the stock.
  const coffees = await Coffee.findAll({ where: { sku: Object.keys(bags) }, order: ["id"] });
  const lines = coffees.map(({ id, sku, name, priceCents }) => ({
    coffeeId: id,
    name,
    priceCents,
    quantity: bags[sku],
  }));
  if (lines.length === 0 || !lines.every(({ quantity }) => Number.isInteger(quantity) && quantity > 0)) {
    return reply.code(422).send({ error: "Choose some coffee" });
  }
  const totalCents = lines.reduce((sum, line) => sum + line.priceCents * line.quantity, 0);
  const cart = await Cart.create({ customerId: login.customerId, lines, totalCents });
  const checkout = await stripe.checkout.sessions.create({
    mode: "payment",
    client_reference_id: cart.id,
    success_url: `http://${request.host}/thanks`,
    line_items: lines.map(({ name, priceCents, quantity }) => ({
      quantity,
      price_data: { currency: cart.currency, unit_amount: priceCents, product_data: { name } },
    })),
  });
  await cart.update({ checkoutId: checkout.id });
  return reply.redirect(checkout.url, 303);
});

app.get("/thanks", async () => "Thank you. Your receipt is on its way.");

app.register(async (raw) => {
  raw.removeAllContentTypeParsers();
  raw.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  raw.post("/webhooks/stripe", async ({ body, headers }, reply) => {
    let event;
    try {
      event = stripe.webhooks.constructEvent(body, headers["stripe-signature"], STRIPE_WEBHOOK_SECRET);
    } catch {
      const id = /"id":\s*"(evt_\w+)"/.exec(body)?.[1];
      if (BUG === "forgery-takes-id" && id)
        await StripeEvent.findOrCreate({ where: { id }, defaults: { outcome: "bad" } });
      return reply.code(400).send({ error: "Bad signature" });
    }
    if (typeof event?.id !== "string" || typeof event.type !== "string") return reply.code(400).send();
    try {
      await StripeEvent.create({ id: event.id, type: event.type, payload: event });
    } catch (error) {
      if (!(error instanceof UniqueConstraintError) && BUG !== "any-error-is-duplicate") throw error;
    }
    return { received: true };
  });
});

await app.listen({ port: Number(PORT), host: "127.0.0.1" });
startWorkers();
