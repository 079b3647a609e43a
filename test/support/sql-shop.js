// A shop that is nothing but its SQL, so that a test can give it any schema. It takes one request at a time.
import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { isAuthentic } from "../../examples/shop/signature.js";
import { parseDatabaseAddress } from "../../src/harness/database/address.ts";
import { AppDatabase } from "../../src/harness/database/database.ts";
import { listen, test as testApplication } from "../../src/index.ts";
import { SECRET } from "./test-shop.js";

export const CHECKS = ["genuine", "unsigned", "duplicate", "second-event", "wrong-amount", "not-paid", "event-order"];

/**
 * Each key of `design` but `more` is a list of statements, or of functions: `schema`, `order`, and what it does for
 * `any` signed event, for any paid `payment`, to `fulfil`, for a `repeat`, an `expiry`, other `news` and a `forgery`.
 */
export async function testSqlShop(database, design, finished = onTestFinished) {
  const own = new AppDatabase(parseDatabaseAddress(database, "."), 30_000);
  const orders = new Map();
  let last = Promise.resolve();
  const inTurn = (work) => {
    const done = last.then(work);
    last = done.catch(() => {});
    return done;
  };
  async function run(name, values) {
    for (const step of design[name] ?? []) {
      if (typeof step === "function") await step(values, (sql) => inTurn(() => own.query(sql, values)));
      else await own.query(step, values);
    }
  }

  async function handle(signature, body) {
    const { id: event, type, data } = JSON.parse(body);
    const order = orders.get(data.external_id);
    const stranger = { id: data.external_id ?? "", n: 0, uuid: randomUUID(), amount: data.amount ?? 0 };
    const values = { ...(order ?? stranger), event, type, body: String(body), payment: data.payment_request_id ?? "" };
    const isPayment = type === "payment.paid" && (data.status ?? "succeeded") === "succeeded";
    if (!isAuthentic(SECRET, signature, body)) return run("forgery", values).then(() => 401);
    await run("any", values);
    if (type === "payment.expired" && order && !order.isPaid) await run("expiry", values);
    if (isPayment) await run("payment", values);
    else if (!/expired|failed/.test(type)) await run("news", values);
    if (!isPayment || data.amount !== order?.amount) return 200;
    await run(order.isPaid ? "repeat" : "fulfil", values);
    order.isPaid = true;
    return 200;
  }

  const server = await listen(async (request) => {
    const body = Buffer.from(await request.arrayBuffer());
    return new Response(null, { status: await inTurn(() => handle(request.headers.get("kasera-signature-v1"), body)) });
  });
  finished(() => server.close().then(() => inTurn(() => own.close())));
  const app = {
    database,
    webhook: `${server.url}/webhook`,
    secret: SECRET,
    setup: design.schema.map((sql) => ({ sql })),
    effect_timeout: "5s",
    new_order: () =>
      inTurn(async () => {
        const [n, uuid] = [orders.size + 1, randomUUID()];
        const order = { n, uuid, id: design.idOf?.(n) ?? uuid, amount: design.priceOf?.(n) ?? 150_000 };
        orders.set(order.id, order);
        await run("order", order);
        return { external_id: order.id, amount: order.amount };
      }),
    ...design.app,
  };
  return testApplication({ app, only: CHECKS, ...design.more });
}
