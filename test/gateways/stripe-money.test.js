// What a one-off payment comes to, and what may be done with it, as Stripe's docs have it.
import Stripe from "stripe";
import { expect, test } from "vitest";
import { formatAmount } from "../../src/gateways/stripe/amounts.ts";
import { gatewayWithShop, http } from "../support/servers.js";

const item = (price_data, quantity = 1) => ({
  quantity,
  price_data: { currency: "usd", product_data: { name: "Coffee" }, ...price_data },
});

async function setUp(gateway_options) {
  const { sim, arrived } = await gatewayWithShop("stripe", "whsec_money", { concurrency: 1, gateway_options });
  const stripe = new Stripe("sk_test_any", {
    host: "127.0.0.1",
    port: new URL(sim.url).port,
    protocol: "http",
    maxNetworkRetries: 0,
  });
  return {
    sim,
    stripe,
    session: (more) =>
      stripe.checkout.sessions.create({ mode: "payment", line_items: [item({ unit_amount: 2500 })], ...more }),
    intent: (more, sending) => stripe.paymentIntents.create({ amount: 2500, currency: "usd", ...more }, sending),
    types: async () => (await arrived()).map(({ json }) => json.type),
  };
}

const outcomeOf = (call) =>
  call.then(
    () => "taken",
    ({ code, param, message }) => code ?? param ?? message,
  );

test.each([
  ["idr", 999_999_999_999, "taken"],
  ["idr", 1_000_000_000_000, "amount_too_large"],
  ["inr", 999_999_999, "taken"],
  ["inr", 1_000_000_000, "amount_too_large"],
  ["usd", 100_000_000, "amount_too_large"],
  ["usd", 50, "taken"],
  ["usd", 49, "amount_too_small"],
  ["zzz", 2500, "currency"],
])("an intent of %s %d is %s", async (currency, amount, outcome) => {
  expect(await outcomeOf((await setUp()).intent({ currency, amount }))).toBe(outcome);
});

test("a session of Rp25.000.000 is paid, and refunded in part", async () => {
  const { sim, session } = await setUp();
  const { id } = await session({ line_items: [item({ currency: "idr", unit_amount: 2_500_000_000 })] });
  await sim.payments.settle(id);
  expect(await sim.refunds.create({ payment_id: id, amount: 2_000_000_000 })).toMatchObject({ status: "succeeded" });
  expect(await outcomeOf(session({ line_items: [item({ unit_amount: 1 })] }))).toBe("amount_too_small");
});

test.each([
  [500, "ugx", "UGX 5"],
  [500, "jpy", "¥500"],
  [5120, "kwd", "KWD 5.120"],
])("%d %s is shown as %s", (amount, currency, text) => {
  expect(formatAmount(amount, currency).replace(/\s/, " ")).toBe(text);
});

test("shipping and a discount reach the total, the lines and the charge", async () => {
  const { sim, stripe, session } = await setUp({
    coupons: { SAVE10: { percent_off: 10, promotion_code: "promo_1" } },
    shipping_rates: { shr_post: 700 },
  });
  const { id, ...made } = await session({
    line_items: [item({ unit_amount: 1000 }, 3), item({ unit_amount_decimal: Stripe.Decimal.from("0.5") }, 2000)],
    discounts: [{ promotion_code: "promo_1" }],
    shipping_options: [{ shipping_rate: "shr_post" }],
  });
  expect(made).toMatchObject({
    amount_subtotal: 4000,
    amount_total: 4300,
    total_details: { amount_discount: 400, amount_shipping: 700 },
    shipping_cost: { shipping_rate: "shr_post" },
    discounts: [{ promotion_code: "promo_1" }],
  });
  expect((await stripe.checkout.sessions.listLineItems(id)).data).toMatchObject([
    { amount_discount: 300, amount_total: 2700 },
    { amount_discount: 100, amount_total: 900, price: { unit_amount: null } },
  ]);
  await sim.payments.settle(id);
  expect((await stripe.charges.list()).data).toMatchObject([{ amount: 4300 }]);
});

test("a free order has no intent, and only its session is told of", async () => {
  const { sim, stripe, session, types } = await setUp();
  const coupon = await stripe.coupons.create({ amount_off: 9000, currency: "usd" });
  const { id } = await session({ discounts: [{ coupon: coupon.id }] });
  await sim.payments.settle(id);
  expect([await stripe.checkout.sessions.retrieve(id), await types()]).toMatchObject([
    { amount_total: 0, status: "complete", payment_status: "no_payment_required", payment_intent: null },
    ["coupon.created", "checkout.session.completed"],
  ]);
});

test("a manual capture holds the money first, and takes it once", async () => {
  const { stripe, intent, types } = await setUp();
  const held = await intent({ capture_method: "manual", confirm: true, payment_method: "pm_card_visa" });
  expect(held).toMatchObject({ status: "requires_capture", amount_capturable: 2500, amount_received: 0 });
  expect(await stripe.charges.retrieve(held.latest_charge)).toMatchObject({ captured: false });
  await expect(stripe.refunds.create({ payment_intent: held.id })).rejects.toThrow("has been paid");
  await expect(stripe.paymentIntents.capture(held.id, { amount_to_capture: 100 })).rejects.toThrow("isn't simulated");
  const capture = (idempotencyKey) => stripe.paymentIntents.capture(held.id, {}, { idempotencyKey });
  for (const _ of [1, 2]) expect(await capture("one")).toMatchObject({ status: "succeeded", amount_received: 2500 });
  expect(await outcomeOf(capture("two"))).toBe("payment_intent_unexpected_state");
  expect(await types()).toEqual([
    "charge.succeeded",
    "payment_intent.amount_capturable_updated",
    "charge.captured",
    "payment_intent.succeeded",
  ]);
});

test("a session's intent can be cancelled only while it waits for its capture", async () => {
  const { sim, stripe, session, types } = await setUp();
  const intentOf = async ({ id }, outcome) => {
    await sim.payments.settle(id, { outcome });
    return (await stripe.checkout.sessions.retrieve(id)).payment_intent;
  };
  await expect(stripe.paymentIntents.cancel(await intentOf(await session(), "failed"))).rejects.toThrow("Checkout's");
  const manual = await session({ payment_intent_data: { capture_method: "manual" } });
  expect(await stripe.paymentIntents.cancel(await intentOf(manual, "succeeded"))).toMatchObject({ status: "canceled" });
  expect(await stripe.checkout.sessions.retrieve(manual.id)).toMatchObject({
    status: "complete",
    payment_status: "unpaid",
  });
  expect((await types()).at(-1)).toBe("payment_intent.canceled");
});

test("a manual capture may be asked for at the confirmation, and a hold that is cancelled keeps its charge", async () => {
  const { stripe, intent } = await setUp();
  const { id } = await intent();
  const held = await stripe.paymentIntents.confirm(id, { capture_method: "manual", payment_method: "pm_card_visa" });
  expect([held.status, held.latest_charge]).toEqual(["requires_capture", expect.stringMatching(/^ch_/)]);
  expect(await stripe.paymentIntents.cancel(id)).toMatchObject({
    status: "canceled",
    latest_charge: held.latest_charge,
  });
});

test("a customer's session has that customer's email", async () => {
  const { sim, stripe, session } = await setUp();
  const customer = await stripe.customers.create({ email: "known@example.com" });
  const { id } = await session({ customer: customer.id });
  await sim.payments.settle(id);
  expect((await stripe.checkout.sessions.retrieve(id)).customer_details.email).toBe("known@example.com");
});

test("a key has at most 255 characters, and is forgotten after a day", async () => {
  const { sim, stripe, intent } = await setUp();
  await expect(intent({}, { idempotencyKey: "k".repeat(256) })).rejects.toThrow("at most 255");
  const { id } = await intent({ confirm: true, payment_method: "pm_card_visa" });
  const both = async () => [
    (await intent({}, { idempotencyKey: "k".repeat(255) })).id,
    (await stripe.refunds.create({ payment_intent: id, amount: 100 }, { idempotencyKey: "refund" })).id,
  ];
  const first = await both();
  await sim.clock.advance("23h");
  expect(await both()).toEqual(first);
  await sim.clock.advance("1h");
  const later = await both();
  expect([new Set([...first, ...later]).size, await both()]).toEqual([4, later]);
});

test("a session whose card was declined expires, and a bank debit outlasts its session's time", async () => {
  const { sim, stripe, session, types } = await setUp();
  const [declined, debited] = [await session(), await session()];
  await sim.payments.settle(declined.id, { outcome: "failed" });
  await http("POST", debited.url, {
    body: "outcome=later",
    headers: { "content-type": "application/x-www-form-urlencoded" },
  });
  await sim.clock.advance("3d");
  expect((await stripe.checkout.sessions.list()).data.map(({ status }) => status)).toEqual(["complete", "expired"]);
  await sim.payments.settle(debited.id);
  expect((await types()).filter((type) => type.startsWith("checkout"))).toEqual([
    "checkout.session.completed",
    "checkout.session.expired",
    "checkout.session.async_payment_succeeded",
  ]);
});
