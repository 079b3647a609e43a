// Refunds and disputes that the merchant or the buyer's bank begins.
import Stripe from "stripe";
import { expect, test } from "vitest";
import { cli } from "../support/processes.js";
import { gatewayWithShop } from "../support/servers.js";

const SECRET = "SB-Mid-server-reversals";

async function paidAt(gateway, payment) {
  const { sim, arrived } = await gatewayWithShop(gateway, SECRET, { concurrency: 1 });
  const { payment_id: id } = await sim.pay({ external_id: "order-1", amount: 45_000, ...payment });
  await arrived();
  const told = async () => (await arrived()).map(({ json }) => json);
  return { sim, id, told, run: (line) => cli(line.split(" "), { env: { HOOKLADDER_URL: sim.url } }) };
}

test.each([
  ["won", ["charge.dispute.closed", "charge.dispute.funds_reinstated"]],
  ["lost", ["charge.dispute.closed"]],
])("Stripe tells of a dispute that is %s, and its SDK finds the session", async (status, types) => {
  const { sim, id, told } = await paidAt("stripe");
  await sim.disputes.open(id);
  const [created, withdrawn] = await told();
  expect([created.type, withdrawn.type, created.data.object]).toMatchObject([
    "charge.dispute.created",
    "charge.dispute.funds_withdrawn",
    { status: "needs_response", amount: 45_000, metadata: {} },
  ]);
  expect(await sim.disputes.resolve(id, status)).toMatchObject({ dispute: status });
  expect((await told()).map(({ type }) => type)).toEqual(types);

  const stripe = new Stripe("sk_test_any", { host: "127.0.0.1", port: new URL(sim.url).port, protocol: "http" });
  const dispute = await stripe.disputes.retrieve(created.data.object.id);
  const sessions = await stripe.checkout.sessions.list({ payment_intent: dispute.payment_intent });
  const charge = await stripe.charges.retrieve(dispute.charge);
  expect([dispute.status, charge.disputed, sessions.data]).toMatchObject([status, true, [{ id }]]);
});

test.each([
  [0, "chargeback"],
  [1000, "partial_chargeback"],
])("after a refund of %d, Midtrans tells of a lost dispute as %s", async (amount, status) => {
  const { sim, id, told } = await paidAt("midtrans");
  if (amount > 0) await sim.refunds.create({ payment_id: id, amount });
  await told();
  await sim.disputes.open(id);
  expect(await told()).toEqual([]);
  await sim.disputes.resolve(id, "lost");
  expect(await told()).toMatchObject([{ transaction_status: status, order_id: "order-1" }]);
});

test.each([
  ["stripe", {}, { type: "charge.refunded", data: { object: { amount_refunded: 1000, refunded: false } } }],
  ["midtrans", {}, { transaction_status: "partial_refund", refund_amount: "1000.00" }],
  ["xendit", {}, { event: "refund.succeeded", data: { amount: 1000 } }],
  ["kasera", { method: "card" }, undefined],
])("the command line refunds the newest payment at %s, in part and then the rest", async (gateway, payment, event) => {
  const { sim, id, told, run } = await paidAt(gateway, payment);
  expect(await run("refunds create --amount 1000")).toMatchObject({ code: 0 });
  expect([(await told()).at(-1)]).toMatchObject([event]);
  expect(JSON.parse((await run("refunds create --json")).stdout)).toMatchObject({ payment_id: id, amount: 44_000 });
  expect((await sim.payments.get(id)).refunded).toBe(45_000);
  expect((await run("refunds create")).stderr).toContain("There is no paid payment to refund");
});

test("the command line opens a dispute and ends it", async () => {
  const { sim, id, run } = await paidAt("stripe");
  expect((await run("disputes resolve lost")).stderr).toContain("no paid payment with an open dispute");
  expect((await run("disputes open")).stdout).toContain(id);
  expect(await run(`disputes resolve ${id}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("won or lost"),
  });
  await run("disputes resolve Lost");
  expect((await sim.payments.get(id)).dispute).toBe("lost");
});

test("what can't happen to a payment is refused by name, and sends nothing", async () => {
  const { sim, id, told } = await paidAt("stripe");
  const codeOf = (call) => call.catch(({ code }) => code);
  const pending = await sim.payments.create({});
  expect(await codeOf(sim.disputes.open(pending.id))).toBe("not_paid");
  expect(await codeOf(sim.disputes.resolve(id, "won"))).toBe("not_disputed");
  expect(await codeOf(sim.refunds.create({ payment_id: id, amount: 45_001 }))).toBe("amount_too_large");
  expect(await told()).toEqual([]);
  await sim.disputes.open(id);
  await sim.disputes.resolve(id, "lost");
  await told();
  expect(await codeOf(sim.refunds.create({ payment_id: id }))).toBe("charge_disputed");
  expect(await codeOf(sim.disputes.resolve(id, "won"))).toBe("dispute_closed");
  expect(await told()).toEqual([]);
});

test("a gateway with no disputes says so", async () => {
  const { sim, id } = await paidAt("xendit");
  await expect(sim.disputes.open(id)).rejects.toThrow("The disputes of Xendit aren't simulated");
});
