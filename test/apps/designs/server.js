// One shop in three designs. DESIGN picks one, and it is sound unless BUG names one of bugs.js.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { db, orderOf, PRICE, run, server, total } from "./store.js";

const { onEvent } = await import(`./${process.env.DESIGN}.js`);

function parsed(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

async function answerTo(request) {
  const [, route, name] = request.url.split("/");
  const body = Buffer.concat(await request.toArray()).toString();
  if (route === "webhook") return [await onEvent(parsed(body), { headers: request.headers, body })];
  if (route === "orders" && name) return [200, orderOf(name) ?? { effects: 0 }];
  if (route === "orders") {
    const external_id = randomUUID();
    run("INSERT INTO orders (id) VALUES (?)", external_id);
    return [200, { external_id, amount: PRICE, currency: "IDR" }];
  }
  if (route === "books")
    return [total() === PRICE * db.prepare("SELECT total(effects) FROM orders").pluck().get() ? 200 : 500];
  if (route !== "database") return [404];
  server.isDown = name === "down";
  return [200];
}

createServer(async (request, response) => {
  const [status, value] = await answerTo(request).catch(() => [500]);
  response.writeHead(status).end(JSON.stringify(value));
}).listen(process.env.PORT, "127.0.0.1");
