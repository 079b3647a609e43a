import { expect, test } from "vitest";
import { Xendit } from "xendit-node";
import { deliveryOf, gatewayWithShop, http, minutesOf } from "../support/servers.js";

const [TOKEN, KEY] = ["xenditcallbacktoken0123456789", "xnd_development_any"];
const ASKED = { reference_id: "order-1", currency: "IDR", country: "ID" };

async function setUp(options) {
  const parts = await gatewayWithShop("xendit", TOKEN, { concurrency: 1, ...options });
  const sdk = new Xendit({ secretKey: KEY, xenditURL: parts.sim.url });
  const headers = { authorization: `Basic ${btoa(`${KEY}:`)}`, "api-version": "2024-11-11" };
  return {
    ...parts,
    sdk,
    invoice: (data) => sdk.Invoice.createInvoice({ data: { externalId: "order-1", amount: 150_000, ...data } }),
    call: (method, path, body) => http(method, parts.sim.url + path, { body, headers }),
    told: async () => (await parts.arrived()).map(({ json }) => json),
  };
}

test("the token is sent, and is in no log, even when the handler echoes it", async () => {
  const { sim, arrived } = await setUp({
    answer: ({ headers }, response) => void response.writeHead(500).end(headers["x-callback-token"]),
  });
  await sim.pay({ external_id: "order-1" });
  const [{ json, headers }] = await arrived();
  expect([headers["x-callback-token"], json]).toMatchObject([
    TOKEN,
    { external_id: "order-1", status: "PAID", amount: 150_000, paid_amount: 150_000 },
  ]);
  await sim.clock.drain();
  const delivery = await deliveryOf(sim);
  expect(JSON.stringify(delivery)).not.toContain(TOKEN);
  expect(minutesOf(delivery)).toEqual([0, 15, 60, 180, 360, 720, 1440]);
});

test("an invoice is created, paid, listed and refunded", async () => {
  const { sim, sdk, invoice, told } = await setUp();
  const { id, ...made } = await invoice({
    payerEmail: "a@example.com",
    items: [{ name: "Coffee", price: 150_000, quantity: 1 }],
  });
  expect(made).toMatchObject({
    status: "PENDING",
    invoiceUrl: expect.stringContaining(sim.url),
    expiryDate: new Date(Number(made.created) + 86_400_000),
  });
  const refund = (amount, idempotencyKey) =>
    sdk.Refund.createRefund({ idempotencyKey, data: { invoiceId: id, amount, reason: "CANCELLATION" } });
  await expect(refund(1)).rejects.toMatchObject({ status: 400, errorCode: "INELIGIBLE_TRANSACTION" });
  await sim.payments.settle(id);
  expect(await sdk.Invoice.getInvoices({ externalId: "order-1" })).toEqual([
    await sdk.Invoice.getInvoiceById({ invoiceId: id }),
  ]);
  expect(await refund(100_000, "k")).toEqual(await refund(100_000, "k"));
  await expect(refund(50_001)).rejects.toMatchObject({ errorCode: "MAXIMUM_REFUND_AMOUNT_REACHED" });
  expect(await told()).toMatchObject([
    { id, status: "PAID", payer_email: "a@example.com" },
    { event: "refund.succeeded", data: { invoice_id: id, amount: 100_000 } },
  ]);
});

test("an invoice expires on request or in time, and never fails", async () => {
  const { sim, sdk, invoice, told } = await setUp();
  const [first, second] = [await invoice(), await invoice({ invoiceDuration: 60 })];
  await expect(sim.payments.settle(first.id, { outcome: "failed" })).rejects.toMatchObject({ code: "no_such_event" });
  expect((await sdk.Invoice.expireInvoice({ invoiceId: first.id })).status).toBe("EXPIRED");
  expect(await sdk.Invoice.getInvoices({ statuses: ["PENDING", "PAID"] })).toMatchObject([{ id: second.id }]);
  await expect(sdk.Invoice.getInvoices({ paidAfter: new Date() })).rejects.toMatchObject({ status: 400 });
  await sim.clock.advance("1m");
  expect((await told()).map(({ id, status, paid_amount }) => [id, status, paid_amount])).toEqual([
    [first.id, "EXPIRED", undefined],
    [second.id, "EXPIRED", undefined],
  ]);
});

test("a payment request is paid, fails or is cancelled", async () => {
  const { sim, call, told } = await setUp();
  const create = () =>
    call("POST", "/v3/payment_requests", {
      ...ASKED,
      type: "PAY",
      request_amount: 9000,
      channel_code: "BRI_VIRTUAL_ACCOUNT",
    });
  const made = [await create(), await create(), await create()];
  expect(made[0]).toMatchObject({
    status: 201,
    json: { status: "REQUIRES_ACTION", actions: [{ descriptor: "VIRTUAL_ACCOUNT_NUMBER" }] },
  });
  const ids = made.map(({ json }) => json.payment_request_id);
  await sim.payments.settle(ids[0]);
  await sim.payments.settle(ids[1], { outcome: "failed" });
  await call("POST", `/v3/payment_requests/${ids[2]}/cancel`);
  const read = await Promise.all(ids.map((id) => call("GET", `/v3/payment_requests/${id}`)));
  expect(read.map(({ json }) => json.status)).toEqual(["SUCCEEDED", "FAILED", "CANCELED"]);
  expect(await told()).toMatchObject([
    { event: "payment.capture", data: { request_amount: 9000, reference_id: "order-1" } },
    { event: "payment.failure", data: { status: "FAILED" } },
  ]);
});

test("a session fails, is then paid, and is refunded by its payment request", async () => {
  const { sim, call, told } = await setUp();
  const { payment_session_id: id } = (
    await call("POST", "/sessions", { ...ASKED, session_type: "PAY", mode: "PAYMENT_LINK", amount: 9000 })
  ).json;
  await sim.payments.settle(id, { outcome: "failed" });
  expect((await call("GET", `/sessions/${id}`)).json.status).toBe("ACTIVE");
  await sim.payments.settle(id);
  const { payment_request_id } = (await call("GET", `/sessions/${id}`)).json;
  expect((await call("POST", "/refunds", { payment_request_id, reason: "OTHERS" })).json.amount).toBe(9000);
  expect((await call("POST", `/sessions/${id}/cancel`)).status).toBe(400);
  expect((await told()).map(({ event }) => event)).toEqual([
    "payment.failure",
    "payment.capture",
    "payment_session.completed",
    "refund.succeeded",
  ]);
});

test("mistakes become the SDK's usual exception", async () => {
  const { sim, sdk, invoice } = await setUp();
  await expect(
    new Xendit({ secretKey: "xnd_public_x", xenditURL: sim.url }).Invoice.getInvoices(),
  ).rejects.toMatchObject({ status: 401, errorCode: "INVALID_API_KEY" });
  await expect(invoice({ amount: -1 })).rejects.toMatchObject({ status: 400, errorCode: "API_VALIDATION_ERROR" });
  await expect(sdk.Invoice.getInvoiceById({ invoiceId: "none" })).rejects.toMatchObject({
    status: 404,
    errorCode: "INVOICE_NOT_FOUND_ERROR",
  });
  await expect(sdk.Balance.getBalance()).rejects.toMatchObject({
    errorMessage: "Hookladder doesn't simulate GET /balance of Xendit.",
  });
  expect((await http("GET", `${sim.url}/control/none`)).json.error.code).toBe("not_found");
});

test("the dashboard's test is a paid invoice that nobody made", async () => {
  const { sim, told } = await setUp();
  await sim.endpoints.ping("shop");
  expect(await told()).toMatchObject([{ external_id: "invoice_123124123", status: "PAID" }]);
});

test("a paid invoice is SETTLED an hour later, and that isn't told", async () => {
  const { sim, sdk, invoice, told } = await setUp();
  const { id } = await invoice();
  await sim.payments.settle(id);
  const status = async () => (await sdk.Invoice.getInvoiceById({ invoiceId: id })).status;
  expect([await status(), await told()]).toMatchObject(["PAID", [{ status: "PAID" }]]);
  await sim.clock.advance("1h");
  expect([await status(), await told()]).toEqual(["SETTLED", []]);
});

test.each([
  ["succeeded", "SUCCEEDED"],
  ["failed", "FAILED"],
])("an e-wallet charge that has %s is told as ewallet.capture, with the status %s", async (outcome, status) => {
  const { sim, call, told } = await setUp();
  const asked = { ...ASKED, amount: 25_000, checkout_method: "ONE_TIME_PAYMENT", channel_code: "ID_DANA" };
  const { json: made } = await call("POST", "/ewallets/charges", asked);
  await sim.payments.settle(made.id, { outcome });
  const data = { id: made.id, status, reference_id: "order-1", charge_amount: 25_000 };
  expect([made.status, await told()]).toMatchObject(["PENDING", [{ event: "ewallet.capture", data }]]);
  expect((await call("GET", `/ewallets/charges/${made.id}`)).json).toMatchObject(data);
});

test.each([
  ["QRIS", { status: 200, json: { reason: "OTHERS" } }],
  ["BRI_VIRTUAL_ACCOUNT", { status: 400, json: { error_code: "REFUND_NOT_SUPPORTED" } }],
])("a refund with no reason of a payment by %s", async (channel_code, answer) => {
  const { sim, call } = await setUp();
  const asked = { ...ASKED, type: "PAY", request_amount: 50_000, channel_code };
  const { payment_request_id } = (await call("POST", "/v3/payment_requests", asked)).json;
  await sim.payments.settle(payment_request_id);
  expect(await call("POST", "/refunds", { payment_request_id })).toMatchObject(answer);
});

test.each(
  [
    [`"items": [${Array(200_000).fill("{}")}]`, "more than 10000 values"],
    [`"metadata": ${'{"a":'.repeat(10_000)}1${"}".repeat(10_000)}`, "nested more than 50 deep"],
  ].map(([part, words]) => [words, part]),
)("a body with %s is refused by name", async (words, part) => {
  const { call } = await setUp();
  const { status, json } = await call("POST", "/v2/invoices", `{"external_id": "a", "amount": 50000, ${part}}`);
  expect([status, json.message]).toEqual([400, expect.stringContaining(words)]);
});
