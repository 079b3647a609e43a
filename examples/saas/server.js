import Fastify from "fastify";
import Stripe from "stripe";
import { openAccounts } from "./accounts.js";
import { billing } from "./billing.js";

const { STRIPE_SECRET_KEY, STRIPE_WEBHOOK_SECRET, DATABASE, PORT = 3000 } = process.env;
// Anyone could sign with an empty secret.
if (!STRIPE_SECRET_KEY || !STRIPE_WEBHOOK_SECRET) throw new Error("Set STRIPE_SECRET_KEY and STRIPE_WEBHOOK_SECRET.");

const stripe = new Stripe(STRIPE_SECRET_KEY, { timeout: 3000, maxNetworkRetries: 0 });
const accounts = openAccounts(DATABASE);
const { checkoutUrl, handle } = billing(stripe, accounts);
const app = Fastify({ forceCloseConnections: true });

const signedIn = (route) => (request, reply) => {
  const user = accounts.find(/\bsession=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1]);
  return user ? route(user, request, reply) : reply.code(401).send({ error: "Join first." });
};

const withEmail = {
  body: { type: "object", required: ["email"], properties: { email: { type: "string", format: "email" } } },
};
app.post("/join", { schema: withEmail }, ({ body }, reply) =>
  reply.header("set-cookie", `session=${accounts.join(body.email)}; Path=/; HttpOnly; SameSite=Lax`).send({}),
);

app.post(
  "/upgrade",
  signedIn(async (user, { protocol, host }, reply) =>
    accounts.standingOf(user).access
      ? reply.code(409).send({ error: "You have a subscription already." })
      : reply.redirect(await checkoutUrl(user, `${protocol}://${host}`), 303),
  ),
);

app.get(
  "/me",
  signedIn((user) => accounts.standingOf(user)),
);

app.register(async (raw) => {
  // The signature covers the bytes as they were sent.
  raw.removeAllContentTypeParsers();
  raw.addContentTypeParser("*", { parseAs: "buffer" }, async (_, body) => body);
  raw.post("/webhook", async ({ body, headers }, reply) => {
    let event;
    try {
      event = stripe.webhooks.constructEvent(body, headers["stripe-signature"], STRIPE_WEBHOOK_SECRET);
    } catch {
      return reply.code(400).send();
    }
    // If this throws, the answer is an error, and Stripe sends the event again.
    await handle(event);
    return reply.send();
  });
});

console.log(`The example service is at ${await app.listen({ host: "127.0.0.1", port: Number(PORT) })}`);
