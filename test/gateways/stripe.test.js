import Stripe from "stripe";
import { expect, test } from "vitest";
import { deliveryOf, gatewayWithShop, http, minutesOf, simulator } from "../support/servers.js";

const SECRET = "whsec_stripe_test";
const COFFEE = { quantity: 2, price_data: { currency: "usd", unit_amount: 1250, product_data: { name: "Coffee" } } };

const sdkAt = ({ url }, key = "sk_test_any") =>
  new Stripe(key, { host: "127.0.0.1", port: new URL(url).port, protocol: "http", maxNetworkRetries: 0 });

async function setUp(options) {
  const { sim, shop, arrived } = await gatewayWithShop("stripe", SECRET, { concurrency: 1, ...options });
  const stripe = sdkAt(sim);
  const events = async () =>
    (await arrived()).map(({ body, headers }) =>
      stripe.webhooks.constructEvent(body, headers["stripe-signature"], SECRET),
    );
  const create = (more, sending) =>
    stripe.checkout.sessions.create(
      {
        mode: "payment",
        line_items: [COFFEE],
        client_reference_id: "order-1",
        success_url: "http://localhost/done",
        ...more,
      },
      sending,
    );
  return { sim, shop, stripe, events, create, types: async () => (await events()).map(({ type }) => type) };
}

test("a delivery is indented, in Stripe's order, and passes constructEvent", async () => {
  const { sim, shop, events } = await setUp({ gateway_options: { api_version: "2025-09-30.clover" } });
  await sim.pay({ amount: 2500, external_id: "order-9" });
  const all = await events();
  expect(all.map(({ type }) => type)).toEqual([
    "charge.succeeded",
    "payment_intent.succeeded",
    "checkout.session.completed",
  ]);
  expect(Object.keys(all[2])).toEqual([
    "id",
    "object",
    "api_version",
    "created",
    "data",
    "livemode",
    "pending_webhooks",
    "request",
    "type",
  ]);
  expect(all[2]).toMatchObject({
    api_version: "2025-09-30.clover",
    data: {
      object: {
        amount_total: 2500,
        currency: "usd",
        client_reference_id: "order-9",
        metadata: { order_id: "order-9" },
        payment_status: "paid",
        payment_intent: all[1].data.object.id,
      },
    },
  });
  const { body, headers } = shop.requests[2];
  expect(body).toBe(JSON.stringify(all[2], null, 2));
  expect(headers["stripe-signature"]).toMatch(/^t=\d+,v1=[0-9a-f]{64},v0=[0-9a-f]{64}$/);
});

test("a session is created, paid, read back and refunded in two parts", async () => {
  const { sim, stripe, create, events } = await setUp();
  const { id, ...open } = await create({ metadata: { 7: "seven" }, payment_intent_data: { metadata: { cart: "c" } } });
  expect(open).toMatchObject({
    status: "open",
    payment_status: "unpaid",
    amount_total: 2500,
    payment_intent: null,
    metadata: { 7: "seven" },
    url: expect.stringContaining(sim.url),
  });
  await sim.payments.settle(id);
  const event = (await events()).at(-1);
  expect(await stripe.events.retrieve(event.id)).toEqual(event);

  const paid = await stripe.checkout.sessions.retrieve(id, { expand: ["line_items", "payment_intent.latest_charge"] });
  expect(paid).toMatchObject({
    status: "complete",
    url: null,
    line_items: { data: [{ quantity: 2, description: "Coffee" }] },
    payment_intent: { status: "succeeded", metadata: { cart: "c" }, latest_charge: { paid: true } },
  });
  expect((await stripe.checkout.sessions.listLineItems(id)).data).toEqual(paid.line_items.data);

  const payment_intent = paid.payment_intent.id;
  const first = await stripe.refunds.create({ payment_intent, amount: 1000 }, { idempotencyKey: "k" });
  expect(await stripe.refunds.create({ payment_intent, amount: 1000 }, { idempotencyKey: "k" })).toEqual(first);
  expect(await stripe.refunds.retrieve(first.id)).toEqual(first);
  await expect(stripe.refunds.create({ payment_intent, amount: 1501 })).rejects.toMatchObject({
    statusCode: 400,
    code: "amount_too_large",
  });
  const both = await Promise.allSettled([1, 2].map(() => stripe.refunds.create({ payment_intent })));
  expect(both.map(({ value, reason }) => value?.amount ?? reason.code).sort()).toEqual([
    1500,
    "charge_already_refunded",
  ]);
  const charges = (await events()).filter(({ type }) => type === "charge.refunded").map(({ data }) => data.object);
  expect(charges).toMatchObject([
    { amount_refunded: 1000, refunded: false },
    { amount_refunded: 2500, refunded: true },
  ]);
});

test("a delayed payment is complete before it is paid, or fails", async () => {
  const { sim, events } = await setUp();
  const sessions = async () =>
    (await events())
      .filter(({ type }) => type.startsWith("checkout"))
      .map(({ type, data }) => `${type} ${data.object.payment_status}`);
  await sim.pay({ method: "delayed" });
  expect(await sessions()).toEqual([
    "checkout.session.completed unpaid",
    "checkout.session.async_payment_succeeded paid",
  ]);
  await sim.pay({ method: "delayed", outcome: "failed" });
  expect(await sessions()).toEqual([
    "checkout.session.completed unpaid",
    "checkout.session.async_payment_failed unpaid",
  ]);
});

test("a declined session stays open, and an expired one can't be expired again", async () => {
  const { sim, stripe, create, types } = await setUp();
  const { id } = await create();
  await sim.payments.settle(id, { outcome: "failed" });
  expect((await stripe.checkout.sessions.retrieve(id)).status).toBe("open");
  expect((await stripe.checkout.sessions.expire(id)).status).toBe("expired");
  await expect(stripe.checkout.sessions.expire(id)).rejects.toMatchObject({
    type: "StripeInvalidRequestError",
    statusCode: 400,
  });
  expect(await types()).toEqual(["payment_intent.payment_failed", "checkout.session.expired"]);
});

test("an intent of its own has no session's events", async () => {
  const { sim, stripe, types } = await setUp();
  const [paid, dropped] = [
    await stripe.paymentIntents.create({ amount: 900, currency: "eur" }),
    await stripe.paymentIntents.create({ amount: 900, currency: "eur" }),
  ];
  await sim.payments.settle(paid.id);
  expect(await stripe.paymentIntents.retrieve(paid.id)).toMatchObject({
    status: "succeeded",
    amount_received: 900,
    currency: "eur",
  });
  expect((await stripe.paymentIntents.cancel(dropped.id)).status).toBe("canceled");
  await expect(stripe.paymentIntents.cancel(paid.id)).rejects.toMatchObject({
    code: "payment_intent_unexpected_state",
  });
  expect(await types()).toEqual(["charge.succeeded", "payment_intent.succeeded", "payment_intent.canceled"]);
});

test("an idempotency key gives the first session, and refuses another request", async () => {
  const { create } = await setUp();
  const first = await create({}, { idempotencyKey: "k" });
  expect(await create({}, { idempotencyKey: "k" })).toEqual(first);
  await expect(create({ client_reference_id: "other" }, { idempotencyKey: "k" })).rejects.toMatchObject({
    type: "StripeIdempotencyError",
  });
});

test("a price's amount is given in the options", async () => {
  const { create } = await setUp({
    gateway_options: { prices: { price_a: 700, price_b: { amount: "50", name: "Sugar" } } },
  });
  const line_items = [
    { price: "price_a", quantity: 2 },
    { price: "price_b", quantity: 1 },
  ];
  expect((await create({ line_items })).amount_total).toBe(1450);
  await expect(create({ line_items: [{ price: "price_c", quantity: 1 }] })).rejects.toMatchObject({
    code: "resource_missing",
    param: "line_items[0][price]",
    message: expect.stringContaining("gateway_options.prices"),
  });
});

test("mistakes become the SDK's usual exceptions", async () => {
  const { sim, stripe, create } = await setUp();
  const { id } = await create();
  await expect(sdkAt(sim, "pk_test_x").checkout.sessions.retrieve(id)).rejects.toMatchObject({
    type: "StripeAuthenticationError",
  });
  await expect(sdkAt(sim, "sk_live_x").checkout.sessions.retrieve(id)).rejects.toMatchObject({
    statusCode: 404,
    code: "resource_missing",
  });
  await expect(create({ line_items: undefined })).rejects.toMatchObject({
    statusCode: 400,
    code: "parameter_missing",
    param: "line_items",
  });
  await expect(stripe.paymentIntents.create({ amount: 1.5, currency: "usd" })).rejects.toMatchObject({
    statusCode: 400,
    param: "amount",
  });
  await expect(stripe.taxRates.create()).rejects.toMatchObject({
    type: "StripeInvalidRequestError",
    message: expect.stringContaining("POST /v1/tax_rates"),
  });
  await sim.apiFaults.add({ kind: "status", status: 429, times: 1 });
  await expect(create()).rejects.toMatchObject({ type: "StripeRateLimitError" });
});

test.each([[`a${"[b]".repeat(50_000)}=1`], ["a=1&".repeat(100_000)]])(
  "a form that is too deep or too long is refused (%#)",
  async (body) => {
    const { url } = await simulator({ gateway: "stripe" });
    const { status, json } = await http("POST", `${url}/v1/refunds`, {
      body,
      headers: { authorization: "Bearer sk_test_x" },
    });
    expect([status, json.error.message]).toEqual([
      400,
      expect.stringContaining("at most 2000 fields, nested at most 10 deep"),
    ]);
  },
);

test("a sandbox retries three times, and live mode for three days", async () => {
  const { sim, shop } = await setUp({ answer: 500 });
  await sim.endpoints.add({ name: "live", mode: "live", url: shop.url });
  for (const mode of ["test", "live"]) await sim.pay({ mode, outcome: "expired" });
  await sim.clock.drain();
  const [sandbox, live] = [await deliveryOf(sim, { mode: "test" }), await deliveryOf(sim, { mode: "live" })];
  expect([minutesOf(sandbox), sandbox.max_attempts]).toEqual([[0, 15, 75, 195], 4]);
  expect(minutesOf(live).at(-1) / 60).toBe(71.25);
});

test("a disabled endpoint loses new events, and retries that come due", async () => {
  const { sim, shop } = await setUp({ answer: 500 });
  await sim.pay({ outcome: "expired" });
  await sim.clock.advance("0s");
  await sim.endpoints.disable("shop");
  await sim.pay({ outcome: "expired" });
  await sim.clock.advance("1h");
  await sim.endpoints.enable("shop");
  await sim.clock.drain();
  expect([(await sim.deliveries.list()).data.map(({ status }) => status), shop.requests.length]).toEqual([
    ["no_endpoint", "failed"],
    1,
  ]);
});

test("a resend that is acknowledged doesn't end the retries", async () => {
  const { sim, shop } = await setUp({ answer: 500 });
  await sim.pay({ outcome: "expired" });
  await sim.clock.advance("0s");
  shop.answer = 200;
  await sim.deliveries.resend((await deliveryOf(sim)).id);
  await sim.clock.drain();
  expect([(await deliveryOf(sim)).status, shop.requests.length]).toEqual(["delivered", 3]);
});

test("a fault can be aimed at one type of event", async () => {
  const { sim, types } = await setUp();
  await sim.faults.add("shop", { kind: "refuse", event: "payment_intent.succeeded" });
  await sim.pay();
  expect(await types()).toEqual(["charge.succeeded", "checkout.session.completed"]);
});

test.each([
  [{ gateway: "stripe", gateway_options: { api_verison: "x" } }, "gateway_options.api_verison: unknown key"],
  [{ gateway: "standard", gateway_options: { prices: {} } }, "has no options"],
])("%j is refused", (options, cause) => expect(simulator(options)).rejects.toThrow(cause));

test("the first shipping option is in the total, and not in the subtotal", async () => {
  const { sim, create, events } = await setUp();
  const costing = (amount, currency = "usd") => ({
    shipping_rate_data: { type: "fixed_amount", display_name: "Post", fixed_amount: { amount, currency } },
  });
  await sim.payments.settle((await create({ shipping_options: [costing(500), costing(900)] })).id);
  expect((await events()).at(-1).data.object).toMatchObject({
    amount_subtotal: 2500,
    amount_total: 3000,
    shipping_cost: { amount_total: 500 },
    total_details: { amount_shipping: 500 },
  });
  await expect(create({ shipping_options: [costing(500, "eur")] })).rejects.toThrow("currency");
});

test("an embedded session has a client_secret, and no page", async () => {
  const { create } = await setUp();
  const return_url = "http://localhost/back";
  expect(await create({ ui_mode: "embedded_page", success_url: undefined, return_url })).toMatchObject({
    client_secret: expect.stringMatching(/^cs_test_.*_secret_/),
    return_url,
    success_url: null,
    url: null,
  });
});

test("an intent that is confirmed as it is made has been paid when the call returns", async () => {
  const { stripe, types } = await setUp();
  const asked = { amount: 900, currency: "usd", confirm: true };
  await expect(stripe.paymentIntents.create(asked)).rejects.toThrow("payment_method");
  expect((await stripe.paymentIntents.create({ ...asked, payment_method: "pm_card_visa" })).status).toBe("succeeded");
  expect(await types()).toEqual(["charge.succeeded", "payment_intent.succeeded"]);
});
