// All of an example shop that isn't about its gateway.
import Fastify from "fastify";
import { openOrders } from "./orders.js";

export const orders = openOrders(process.env.DATABASE);

/** Anyone could sign with an empty secret. */
export function required(name) {
  if (!process.env[name]) throw new Error(`${name} isn't set.`);
  return process.env[name];
}

export function jsonIn(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

const HEADINGS = {
  unpaid: "Waiting for the payment",
  paid: "Paid, and on its way",
  expired: "The payment has expired",
  failed: "The payment failed",
  refunded: "Refunded",
  "charged back": "Your bank has taken the payment back",
};

const page = (reply, body) =>
  reply
    .type("text/html; charset=utf-8")
    .send(`<!doctype html><meta name="viewport" content="width=device-width"><title>Example shop</title>${body}`);

/** `checkout(returnUrlOf)` makes an order and gives the URL to pay at. `webhook(request)` gives a status. */
export async function serve({ checkout, webhook }) {
  const app = Fastify({ forceCloseConnections: true });
  // A signature may cover the bytes as they were sent, so bodies are kept raw.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, async (_, body) => body);
  // Midtrans retries a 503 more often than a 500, and the others treat them alike.
  app.setErrorHandler((error, _, reply) => reply.code(503).send(error.message));

  app.get("/", (_, reply) =>
    page(reply, '<h1>Coffee</h1><form method="post" action="/orders"><button>Buy</button></form>'),
  );
  app.post("/orders", async ({ protocol, host }, reply) =>
    reply.redirect(await checkout((id) => `${protocol}://${host}/orders/${id}`), 303),
  );
  // Anyone can type a status into a URL, so this page believes only the database.
  app.get("/orders/:id", ({ params }, reply) => {
    const { status } = orders.find(params.id) ?? {};
    // The buyer can be back before the webhook is, also from a second try.
    if (status === "unpaid" || status === "failed") reply.header("Refresh", "1");
    const heading = HEADINGS[status] ?? "There is no such order";
    return page(reply.code(status ? 200 : 404), `<h1>${heading}</h1><p><a href="/">Back to the shop</a></p>`);
  });
  app.post("/webhook", async (request, reply) => reply.code(await webhook(request)).send());

  console.log(
    `The example shop is at ${await app.listen({ host: "127.0.0.1", port: Number(process.env.PORT ?? 3000) })}`,
  );
}
