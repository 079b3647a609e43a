import { join } from "node:path";
import { expect, test } from "vitest";
import { documentedApi, paymentApi, refusal } from "../../support/payment-api.js";
import { serve } from "../../support/processes.js";
import { http, simulator, tempFolder } from "../../support/servers.js";

async function paidByCard(options) {
  const sim = await simulator(options);
  const api = await documentedApi(sim);
  const { id } = await api.create({ payment_methods: ["card"] });
  await sim.payments.settle(id);
  const refund = (body, key) =>
    api.call("POST", "/refunds", { transaction_id: id, ...body }, key && { "Idempotency-Key": key });
  return { sim, api, id, refund, refunded: async () => (await sim.payments.get(id)).refunded };
}

test("create, pay by card, refund in part, replay the key, refund the rest and read back", async () => {
  const api = await documentedApi(await simulator());
  const created = await api.create({ amount: 100_000, payment_methods: ["card"] });
  expect(created).toMatchObject({ fee: 4900, payment: { type: "redirect", display_name: "Credit Card" } });
  await fetch(created.payment.redirect_url, { method: "POST", body: new URLSearchParams({ outcome: "succeeded" }) });
  const paid = await api.get(`/transactions/${created.id}`);
  expect(paid).toMatchObject({ status: "succeeded", payment_method: "card" });
  expect(paid.payment).toEqual({ type: "redirect", display_name: "Credit Card" });

  const part = { transaction_id: created.id, amount: 30_000, reason: "One bag was torn" };
  const first = await api.call("POST", "/refunds", part, { "Idempotency-Key": "k" });
  expect(first).toMatchObject({ status: 201, json: { ...part, status: "succeeded", livemode: false } });
  expect(first.json.id).toMatch(/^rfd_[\da-f-]{36}$/);
  const replayed = await api.call("POST", "/refunds", part, { "Idempotency-Key": "k" });
  expect([replayed.status, replayed.json]).toEqual([200, first.json]);
  const rest = await api.call("POST", "/refunds", { transaction_id: created.id });
  expect(rest).toMatchObject({ status: 201, json: { amount: 70_000 } });

  expect(await api.get(`/refunds/${first.json.id}`)).toEqual(first.json);
  expect(await api.get(`/refunds/${rest.json.id}`)).toEqual(rest.json);
  expect(await api.get(`/transactions/${created.id}`)).toEqual(paid);
  expect(await api.call("POST", "/refunds", { transaction_id: created.id })).toMatchObject(
    refusal(422, "refund_exceeds_amount"),
  );
});

test.each([
  [{ amount: 0 }, 422, "validation_failed"],
  [{ amount: 1.5 }, 422, "validation_failed"],
  [{ amount: null }, 422, "validation_failed"],
  [{ amount: 1_000_000_001 }, 422, "validation_failed"],
  [{ reason: "x".repeat(256) }, 422, "validation_failed"],
  [{ transaction_id: "x".repeat(65) }, 422, "validation_failed"],
  [{ transaction_id: undefined }, 422, "validation_failed"],
  [{ transaction_id: "payreq_none" }, 404, "not_found"],
  [{ amount: 50_001 }, 422, "refund_exceeds_amount"],
])("a refund with %j is %i %s, and changes nothing", async (body, status, code) => {
  const { refund, refunded } = await paidByCard();
  expect(await refund(body, "k")).toMatchObject(refusal(status, code));
  expect(await refunded()).toBe(0);
  expect((await refund({}, "k")).status).toBe(201);
});

test("only a card payment that is paid, and in the key's mode, is refunded", async () => {
  const { sim, api, id, refund } = await paidByCard();
  const qris = await api.create({ payment_methods: ["qris"] });
  expect(await refund({ transaction_id: qris.id })).toMatchObject(refusal(409, "not_refundable"));
  await sim.payments.settle(qris.id);
  expect(await refund({ transaction_id: qris.id })).toMatchObject(refusal(422, "refund_not_supported"));

  const live = await documentedApi(sim, "kp_live_any");
  expect(await live.call("POST", "/refunds", { transaction_id: id })).toMatchObject(refusal(404, "not_found"));
  expect(await live.call("GET", `/refunds/${(await refund()).json.id}`)).toMatchObject(refusal(404, "not_found"));
});

test("a key belongs to one request", async () => {
  const { sim, refund, refunded } = await paidByCard();
  const { payment_id } = await sim.pay({ method: "card" });
  await refund({ amount: 10 }, "k");
  for (const other of [{ amount: 11 }, { amount: -1 }, { amount: 10, transaction_id: payment_id }])
    expect(await refund(other, "k")).toMatchObject(refusal(409, "idempotency_conflict"));
  expect(await refund({}, "k".repeat(256))).toMatchObject(refusal(400, "invalid_idempotency_key"));
  expect(await refunded()).toBe(10);
});

test("refunds at once never exceed the payment, and one key makes one", async () => {
  const { refund, refunded } = await paidByCard();
  const statusesOf = async (send) =>
    (await Promise.all(Array.from({ length: 6 }, send))).map(({ status }) => status).sort();
  expect(await statusesOf(() => refund({ amount: 5000 }, "k"))).toEqual([200, 200, 200, 200, 200, 201]);
  expect(await statusesOf(() => refund({ amount: 20_000 }))).toEqual([201, 201, 422, 422, 422, 422]);
  expect(await refunded()).toBe(45_000);
});

test("a refused refund takes nothing, so its key can be sent again", async () => {
  const { sim, refund, refunded } = await paidByCard();
  await sim.refunds.next("refused");
  expect(await refund({ amount: 60_000 })).toMatchObject(refusal(422, "refund_exceeds_amount"));
  expect(await refund({}, "k")).toMatchObject(refusal(502, "refund_refused"));
  expect(await refunded()).toBe(0);
  expect((await refund({}, "k")).status).toBe(201);
});

test.each([
  ["succeeded", 50_000, "failed"],
  ["failed", 0, "succeeded"],
])("an unresolved refund holds its amount until it has %s", async (status, left, opposite) => {
  const { sim, api, refund, refunded } = await paidByCard();
  await sim.refunds.next("unresolved");
  expect(await refund({}, "k")).toMatchObject(refusal(502, "refund_unresolved"));
  const { json: pending } = await refund({}, "k");
  expect(pending.status).toBe("pending");
  expect(await refund({ amount: 1 })).toMatchObject(refusal(422, "refund_exceeds_amount"));

  await sim.refunds.resolve(pending.id, status);
  const read = await api.get(`/refunds/${pending.id}`);
  expect([read.status, "failure_reason" in read, await refunded()]).toEqual([status, status === "failed", left]);
  await expect(sim.refunds.resolve(pending.id, opposite)).rejects.toMatchObject({ code: "not_pending" });
});

test("a reset clears the refunds, their keys and the next answer", async () => {
  const { sim, refund } = await paidByCard();
  await refund({}, "k");
  await sim.refunds.next("refused");
  await sim.reset();
  expect((await sim.refunds.list()).data).toEqual([]);
  expect((await refund({ transaction_id: (await sim.pay({ method: "card" })).payment_id }, "k")).status).toBe(201);
});

test("refunds and their keys survive a SIGKILL, and the command line resolves one", async () => {
  const flags = ["--db", join(tempFolder(), "refunds.db")];
  const first = await serve(flags);
  const { json: paid } = await http("POST", `${first.url}/control/payments`, { body: { method: "card" } });
  const refund = (server) =>
    paymentApi(server).call("POST", "/refunds", { transaction_id: paid.payment_id }, { "Idempotency-Key": "k" });
  expect((await first.cli("refunds", "next", "unresolved")).stdout).toContain("left pending");
  expect((await refund(first)).status).toBe(502);
  await first.stop("SIGKILL");

  const second = await serve(flags);
  expect(await refund(second)).toMatchObject({ status: 200, json: { status: "pending" } });
  expect((await second.cli("refunds", "resolve", "failed")).stdout).toMatch(/of Rp150\.000 has failed/);
  expect((await second.cli("refunds", "list")).stdout).toMatch(/rfd_\S+ +test +failed +Rp150\.000/);
  expect((await second.cli("refunds", "resolve", "failed")).stderr).toContain("No refund is pending.");
});
