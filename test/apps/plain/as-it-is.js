// A shop on Stripe's SDK with no base URL. WAY says how it knows its orders, and what else it does.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import Stripe from "stripe";

const { WAY = "", KEY, SECRET, PORT } = process.env;
const has = (way) => WAY.split(" ").includes(way);
const stripe = new Stripe(KEY, { maxNetworkRetries: 0 });
const orders = [];
const held = [];

async function open(buyer) {
  const order = { id: String(orders.length + 1), buyer, effects: 0 };
  orders.push(order);
  if (has("taxes")) await stripe.taxRates.create({}).catch(() => {});
  if (has("mails")) await fetch("https://mail.example/send").catch(() => console.log("no mail"));
  if (has("forgets")) return console.log(`The basket is empty, with ${KEY}`) ?? {};
  const session = await stripe.checkout.sessions.create({
    mode: has("misspells") ? "payments" : "payment",
    line_items: [{ quantity: 1, price_data: { currency: "jpy", unit_amount: 700, product_data: { name: "Mug" } } }],
    metadata: { product_id: "1", ...(has("metadata") && { basket: order.id }) },
    client_reference_id: has("one-user") ? "user-1" : has("counted-users") ? String(order.id ^ 1) : undefined,
    ...(has("discounts") && { discounts: [{ coupon: "half" }], automatic_tax: { enabled: false } }),
  });
  order.session = session.id;
  // The answers overtake one another, when there are several.
  if (has("overtakes")) await new Promise((resolve) => held.push(resolve) && setImmediate(() => held.pop()()));
  return {
    ...(has("prints") && { external_id: order.id, ...JSON.parse(process.env.PRINTS ?? "{}") }),
    ...(has("links") && { url: session.url }),
  };
}

function hook(body, signature) {
  const { type, data } = stripe.webhooks.constructEvent(body, signature, SECRET);
  console.log(`Got ${type} for ${data.object?.id}`);
  if (has("throws")) throw new Error(`no such column, with ${SECRET} and ${process.env.MAIL_PASSWORD}`);
  if (!/^checkout.*(?:completed|succeeded)$/.test(type) || data.object.payment_status !== "paid") return;
  const { id, metadata } = data.object;
  const order = orders.find((each) => (has("metadata") ? each.id === metadata.basket : each.session === id));
  if (order) order.effects = has("doubles") ? order.effects + 1 : 1;
}

createServer(async (request, response) => {
  const [, route, id] = request.url.split("/");
  const buyer = request.headers.cookie?.slice("buyer=".length);
  try {
    if (route === "join") response.setHeader("set-cookie", `buyer=${randomUUID()}`).end();
    else if (route === "orders") response.end(JSON.stringify(await open(buyer)));
    else if (route === "mine") response.end(String(orders.find((each) => each.buyer === buyer).effects));
    else if (route === "probe")
      response.end(String(orders.find((each) => [each.id, each.session].includes(id)).effects));
    else response.end(hook(await buffer(request), request.headers["stripe-signature"]));
  } catch (error) {
    response.writeHead(route === "webhook" && !has("throws") ? 400 : 500).end(has("tells") ? error.message : "error");
    console.error(error.message);
  }
}).listen(PORT, "127.0.0.1");
