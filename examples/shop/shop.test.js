import { createSimulator } from "hookladder";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createShop } from "./shop.js";

let sim;
let shop;
let shopUrl;

beforeEach(async () => {
  sim = await createSimulator();
  const { secret } = await sim.endpoints.add({ name: "shop" });
  shop = createShop({ baseUrl: sim.url, apiKey: "kp_test_example", webhookSecret: secret });
  shopUrl = await shop.listen({ host: "127.0.0.1", port: 0 });
  await sim.endpoints.update("shop", { url: `${shopUrl}/webhook` });
});

afterEach(() => Promise.all([sim.close(), shop.close()]));

async function placeOrder() {
  await fetch(`${shopUrl}/orders`, { method: "POST", redirect: "manual" });
  return (await sim.payments.list({ status: "pending" })).data[0];
}

const shipmentsOf = ({ external_id }) =>
  shop.db.prepare("SELECT count(*) FROM shipments WHERE order_id = ?").pluck().get(external_id);
const reconcile = async () => (await fetch(`${shopUrl}/reconcile`, { method: "POST" })).json();

test("an order is shipped once, even when the acknowledgement is lost", async () => {
  const payment = await placeOrder();
  await sim.faults.add("shop", { kind: "lost_ack", times: 1 });
  await sim.payments.settle(payment.id);
  await sim.clock.drain();
  expect((await sim.deliveries.list()).data).toMatchObject([{ status: "delivered", attempt_count: 2 }]);
  expect(shipmentsOf(payment)).toBe(1);
});

test("an expired order isn't shipped, until it is paid late", async () => {
  const payment = await placeOrder();
  await sim.clock.advance("2h");
  expect(shipmentsOf(payment)).toBe(0);
  await sim.payments.settle(payment.id);
  await sim.clock.advance("0s");
  expect(shipmentsOf(payment)).toBe(1);
});

test("reconciling finds a payment whose ladder ran out", async () => {
  const payment = await placeOrder();
  await sim.faults.add("shop", { kind: "refuse", for: "2 days" });
  await sim.payments.settle(payment.id);
  await sim.payBatch({ count: 120 }); // Other applications' payments, which push ours to the second page.
  await sim.clock.advance("3 days");
  expect(shipmentsOf(payment)).toBe(0);
  expect([await reconcile(), await reconcile()]).toEqual([{ fulfilled: 1 }, { fulfilled: 0 }]);
  expect(shipmentsOf(payment)).toBe(1);
});

async function orderPaidBy(method) {
  const payment = await placeOrder();
  await sim.payments.settle(payment.id, { method });
  await sim.clock.advance("0s");
  return payment;
}

const refund = async ({ external_id }) =>
  (await fetch(`${shopUrl}/orders/${external_id}/refund`, { method: "POST" })).text();

test("an order is refunded once, after a refusal and a lost answer", async () => {
  const payment = await orderPaidBy("card");
  await sim.refunds.next("refused");
  expect(await refund(payment)).toContain("You can try again");
  await sim.apiFaults.add({ kind: "lost_ack", times: 1 });
  expect(await refund(payment)).toContain("can't be reached");
  expect(await refund(payment)).toContain("<h1>Refunded");
  expect((await sim.refunds.list()).data).toMatchObject([{ amount: 150_000, status: "succeeded" }]);
});

test("an unresolved refund isn't tried again", async () => {
  const payment = await orderPaidBy("card");
  await sim.refunds.next("unresolved");
  expect(await refund(payment)).toContain("being looked into");
  await sim.apiFaults.add({ kind: "refuse" });
  expect(await refund(payment)).toContain("being looked into");
  expect((await sim.refunds.list()).data).toMatchObject([{ status: "pending" }]);
});

test.each([
  ["succeeded", "<h1>Refunded"],
  ["failed", "The refund failed"],
])("the page follows an unresolved refund that has %s", async (status, words) => {
  const payment = await orderPaidBy("card");
  await sim.refunds.next("unresolved");
  await refund(payment);
  await sim.refunds.resolve((await sim.refunds.list()).data[0].id, status);
  expect(await (await fetch(`${shopUrl}/orders/${payment.external_id}`)).text()).toContain(words);
});

test("a payment by QRIS can't be refunded", async () => {
  expect(await refund(await orderPaidBy("qris"))).toContain("Only a payment by card");
});
