import { expect, test } from "vitest";
import { paymentApi } from "../support/payment-api.js";
import { serve } from "../support/processes.js";
import { http, simulator } from "../support/servers.js";

const start_time = "2026-12-25T02:00:00+07:00";
const item = { name: "Kopi", price: 25_000, quantity: 2 };
const long = (length) => "x".repeat(length);

test("a transaction has the provider's fields, and echoes the merchant's", async () => {
  const api = paymentApi(await simulator({ start_time, public_url: "https://pay.example/sim/" }));
  const echoed = {
    external_id: "00123",
    merchant_ref: "INV-7",
    description: "Beans",
    order_items: [item],
    return_url: "http://localhost:3000/done",
    customer: { name: "Dewi", phone: "08123456789", address: { city: "Bandung" } },
    payer: { phone: "+628123456789" },
  };
  const { status, json } = await api.call("POST", "/transactions", {
    amount: 50_000,
    payment_methods: ["va_mandiri"],
    ...echoed,
  });
  expect(status).toBe(201);
  expect(json).toEqual({
    ...echoed,
    id: expect.stringMatching(/^payreq_/),
    status: "pending",
    currency: "IDR",
    amount: 50_000,
    fee: 5000,
    net: 45_000,
    source: "api",
    checkout_url: expect.stringMatching(/^https:\/\/pay\.example\/sim\/p\/[\w-]{43}$/),
    payment_method: "va_mandiri",
    payment: {
      type: "payment_code",
      payment_code: "0000000000000001",
      bank: "Mandiri",
      display_name: "Mandiri Virtual Account",
    },
    instructions: { title: expect.any(String), steps: expect.any(Array) },
    created_at: start_time,
    expires_at: "2026-12-25T03:00:00+07:00",
    paid_at: null,
    livemode: false,
  });
  expect(await api.get(`/transactions/${json.id}`)).toEqual(json);
  expect(await api.create()).not.toHaveProperty("payment");
});

test.each([
  [15_359, 358],
  [25_430, 429],
  [10_000, 320],
])("QRIS on %d costs %d", async (amount, fee) => {
  expect(await paymentApi(await simulator()).create({ amount, payment_methods: ["qris"] })).toMatchObject({
    fee,
    net: amount - fee,
    payment: { type: "qr" },
  });
});

test.each([
  [{ amount: undefined }, "validation_failed", "amount"],
  [{ amount: "50000" }, "validation_failed", "amount"],
  [{ amount: 0 }, "validation_failed", "amount"],
  [{ amount: 1_000_000_001 }, "validation_failed", "amount"],
  [{ amount: 999 }, "amount_too_small", "amount"],
  [{ amount: 9999, payment_methods: ["va_bca"], customer: { name: "A" } }, "amount_too_small", "amount"],
  [{ amount: 10_000_001 }, "amount_too_large", "amount"],
  [{ external_id: long(65) }, "validation_failed", "external_id"],
  [{ merchant_ref: long(65) }, "validation_failed", "merchant_ref"],
  [{ description: long(256) }, "validation_failed", "description"],
  [{ expires_in_minutes: 0 }, "expiry_too_short", "expires_in_minutes"],
  [{ expires_in_minutes: 10_081 }, "expiry_too_long", "expires_in_minutes"],
  [{ payment_methods: ["cheque"] }, "payment_method_unavailable", "payment_methods"],
  [{ payment_methods: Array(33).fill("qris") }, "validation_failed", "payment_methods"],
  [{ payment_methods: ["va_bca"] }, "customer_required", "customer.name"],
  [{ customer: { name: long(121) } }, "validation_failed", "customer.name"],
  [{ customer: { email: "dewi" } }, "validation_failed", "customer.email"],
  [{ customer: { address: { postal_code: long(11) } } }, "validation_failed", "customer.address.postal_code"],
  [{ payer: { phone: "08123456789" } }, "validation_failed", "payer.phone"],
  [{ order_items: [item, { ...item, price: 0 }] }, "validation_failed", "order_items.1.price"],
  [{ order_items: Array(51).fill(item) }, "validation_failed", "order_items"],
  [{ order_items: [item, item] }, "order_items_mismatch", "order_items"],
  [{ return_url: "javascript:alert(1)" }, "validation_failed", "return_url"],
  [{ amount: 1_000_001 }, "delivery_date_required", "delivery_date"],
  [{ amount: 1_000_001, delivery_date: "2027-01-05" }, "delivery_terms_not_shown", "delivery_terms_shown"],
  [{ delivery_date: "2027-02-30" }, "validation_failed", "delivery_date"],
])("refusal %# is 422 with its code and field", async (body, code, field) => {
  const api = paymentApi(await simulator());
  const { status, json, headers } = await api.call("POST", "/transactions", { amount: 50_000, ...body });
  expect([status, json.error.code, Object.keys(json.error.fields), json.error.request_id]).toEqual([
    422,
    code,
    [field],
    headers["x-request-id"],
  ]);
  expect((await api.get("/transactions")).data).toEqual([]);
});

test.each([
  { amount: 1000 },
  { amount: 1_000_000, expires_in_minutes: 10_080, payment_methods: [] },
  { amount: 10_000_000, delivery_date: "2027-01-05", delivery_terms_shown: true },
  { payment_methods: ["va_bca"], checkout: {} },
  { description: null, customer: { email: "", phone: null }, send_receipt: true },
])("%j is accepted", async (body) => {
  expect(await paymentApi(await simulator()).create(body)).toMatchObject({ status: "pending" });
});

test("the other refusals have their statuses and codes", async () => {
  const sim = await simulator();
  const [api, live] = [paymentApi(sim), paymentApi(sim, "kp_live_any")];
  const [pending, { payment_id: paid }] = [(await api.create()).id, await sim.pay()];
  const refusals = [
    [401, "unauthorized", paymentApi(sim, "sk_test_1").call("GET", "/payment_methods")],
    [401, "unauthorized", http("POST", `${sim.url}/v1/transactions`, { body: "{" })],
    [422, "invalid_body", api.call("POST", "/transactions", "{")],
    [422, "invalid_body", api.call("POST", "/transactions", "[]")],
    [413, "body_too_large", api.call("POST", "/transactions", { description: long(1_100_000) })],
    [
      400,
      "invalid_idempotency_key",
      api.call("POST", "/transactions", { amount: 5000 }, { "Idempotency-Key": long(256) }),
    ],
    [422, "validation_failed", live.call("POST", "/transactions", { amount: 5000, return_url: "http://localhost/" })],
    [404, "not_found", live.call("GET", `/transactions/${pending}`)],
    [422, "invalid_cursor", api.call("GET", "/transactions?starting_after=payreq_x")],
    [422, "invalid_cursor", live.call("GET", `/transactions?starting_after=${pending}`)],
    [422, "invalid_filter", api.call("GET", "/transactions?created_after=yesterday")],
    [404, "not_found", api.call("POST", "/refunds", { transaction_id: "payreq_x" })],
    [409, "not_refundable", api.call("POST", "/refunds", { transaction_id: pending })],
    [422, "refund_not_supported", api.call("POST", "/refunds", { transaction_id: paid })],
    [404, "not_found", api.call("GET", "/refunds/re_1")],
    [404, "not_found", api.call("GET", "/subscriptions")],
  ];
  const answers = await Promise.all(refusals.map(([, , answer]) => answer));
  expect(answers.map(({ status, json }) => [status, json.error.code])).toEqual(
    refusals.map(([status, code]) => [status, code]),
  );
});

test("an idempotency key gives one transaction, also at the same moment, until a reset", async () => {
  const sim = await simulator();
  const post = (amount, key) =>
    paymentApi(sim, key).call("POST", "/transactions", { amount }, { "Idempotency-Key": "k" });
  const answers = await Promise.all([post(5000), post(5000), post(5000)]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
  expect(new Set(answers.map(({ json }) => json.id)).size).toBe(1);
  expect(await post(6000)).toMatchObject({ status: 409, json: { error: { code: "idempotency_conflict" } } });
  expect((await post(6000, "kp_live_any")).status).toBe(201);
  await sim.reset();
  expect((await post(6000)).status).toBe(201);
});

test("the list filters and pages, newest first", async () => {
  const sim = await simulator({ start_time });
  const api = paymentApi(sim);
  await sim.payBatch({ count: 21 });
  await sim.clock.advance("10m");
  const [first, second] = [await api.create({ external_id: "a" }), await api.create({ merchant_ref: "b" })];
  const ids = async (query) => (await api.get(`/transactions?${query}`)).data.map(({ id }) => id);
  for (const limit of ["0", "101", "x"]) expect(await ids(`limit=${limit}`)).toHaveLength(20);
  expect(await ids("status=pending")).toEqual([second.id, first.id]);
  expect(await ids(`limit=1&starting_after=${second.id}`)).toEqual([first.id]);
  expect([await ids("external_id=a"), await ids("merchant_ref=b")]).toEqual([[first.id], [second.id]]);
  expect(await ids("created_after=2026-12-25T02:05:00%2B07:00")).toHaveLength(2);
  expect(await ids("created_before=2026-12-24T19:05:00Z&limit=100")).toHaveLength(21);
});

test("the catalogue has QRIS, eight virtual accounts, cards and PayLater", async () => {
  const { data } = await paymentApi(await simulator()).get("/payment_methods");
  expect(data.map(({ code }) => code).join(" ")).toBe(
    "qris va_bca va_bri va_bni va_mandiri va_permata va_cimb va_danamon va_maybank card kredivo indodana",
  );
  expect(data[1]).toMatchObject({
    min_amount: 10_000,
    required_customer_fields: ["customer.name"],
    fee: { percent_bps: 0, flat: 5000 },
  });
});

test("with a token, only keys made of it work", async () => {
  const sim = await simulator({ token: "t0ken" });
  const statusWith = async (key) => (await paymentApi(sim, key).call("GET", "/transactions")).status;
  expect(await Promise.all(["kp_test_t0ken", "kp_live_t0ken", "kp_test_any", "t0ken"].map(statusWith))).toEqual([
    200, 200, 401, 401,
  ]);
});

test("an unknown field is accepted with a logged warning, and the command line settles the transaction", async () => {
  const server = await serve();
  const { id } = await paymentApi(server, "kp_live_any").create({ customer: { nama: "Dewi" } });
  await server.printed(/warn: .*unknown fields: customer.nama/);
  expect(await server.cli("pay", "--latest")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--mode live"),
  });
  expect((await server.cli("pay", "--latest", "--mode", "live", "--outcome", "failed")).stdout).toContain(
    "payment.failed",
  );
  expect((await server.cli("pay", id)).stdout).toContain("payment.paid");
  expect((await server.cli("pay", id)).stderr).toContain("already succeeded");
  expect((await server.cli("payments", "list")).stdout).toMatch(new RegExp(`${id} +live +succeeded +Rp50.000`));
  expect(await server.cli("pay", "payreq_typo")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("No payment payreq_typo"),
  });
});
