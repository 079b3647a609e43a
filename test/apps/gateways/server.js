// A shop on Stripe, Midtrans or Xendit. config.js lists its environment, and bugs.js the faults it can be given.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { DESIGN, PORT } from "./config.js";
import { booksBalance, createOrder, describeOrder, outage } from "./orders.js";
import { Refusal } from "./untrusted.js";

// Imported by name, so that only one SDK is loaded.
const { PRICE, startPayment, handleWebhook } = await import(`./designs/${DESIGN}.js`);

async function route(request) {
  const path = request.url.split("?")[0];
  const line = `${request.method} ${path}`;
  if (line === "POST /webhook") {
    await handleWebhook(await buffer(request), request.headers);
    return [200, { received: true }];
  }
  if (line === "POST /orders") {
    // Saved first: a webhook can arrive before the gateway's reply does.
    const order = createOrder(PRICE);
    await startPayment(order);
    return [200, { external_id: order.id, amount: order.amount }];
  }
  if (line.startsWith("GET /orders/")) return [200, describeOrder(path.slice("/orders/".length))];
  if (line === "GET /books") return [booksBalance() ? 200 : 500, {}];
  if (line === "POST /database/down" || line === "POST /database/up") {
    outage.active = line.endsWith("down");
    return [200, {}];
  }
  return [404, { error: "no such route" }];
}

// Midtrans retries a 503 four times and a 500 only once. The others treat the two alike.
const failure = (error) => [error instanceof Refusal ? error.status : 503, { error: error.message }];

createServer(async (request, response) => {
  const [status, body] = await route(request).catch(failure);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(PORT, "127.0.0.1");
