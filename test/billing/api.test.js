import { join } from "node:path";
import { expect, test } from "vitest";
import { loadGateway } from "../../src/gateways/list.ts";
import { startSimulator } from "../../src/simulator.ts";
import { BEFORE_BASIL, billing, PRICES, sdkAt, submit } from "../support/billing.js";
import { handler, http, simulator, tempFolder } from "../support/servers.js";

const idsOf = ({ data }) => data.map(({ id }) => id);
const checkout = (stripe, more) =>
  stripe.checkout.sessions.create({
    mode: "subscription",
    line_items: [{ price: "price_team", quantity: 2 }],
    success_url: "http://localhost/done?s={CHECKOUT_SESSION_ID}",
    ...more,
  });

test("lists page both ways and filter, past the size of one read", async () => {
  const { stripe } = await billing();
  const made = [];
  for (let index = 0; index < 120; index++)
    made.unshift((await stripe.customers.create({ email: `c${index % 3}@example.com` })).id);
  expect((await stripe.customers.list({ limit: 7 }).autoPagingToArray({ limit: 1000 })).map(({ id }) => id)).toEqual(
    made,
  );
  const before = await stripe.customers.list({ ending_before: made[110], limit: 3 });
  expect([idsOf(before), before.has_more]).toEqual([made.slice(107, 110), true]);
  expect(idsOf(await stripe.customers.list({ email: "c1@example.com", limit: 100 }))).toEqual(
    made.filter((_, index) => index % 3 === 1),
  );
  expect(idsOf(await stripe.customers.list({ email: "C1@example.com" }))).toEqual([]);
  expect(idsOf(await stripe.customers.list({ created: { lt: 5 } }))).toEqual([]);
  await expect(stripe.customers.list({ starting_after: "cus_none" })).rejects.toMatchObject({
    statusCode: 400,
    param: "starting_after",
  });
});

test.each([
  ['email:"JO@example.com"', "ba"],
  ['email:"jo@example.com" AND -metadata["kind"]:"team"', "a"],
  ["metadata['kind']:'team' OR name~'Mar'", "cb"],
  ['name:"Mar \\"AND\\" Co"', "c"],
  ["email:null", "c"],
  ["created>5 created<=1901232000", "cba"],
])("the search %s", async (query, wanted) => {
  const { stripe } = await billing();
  await stripe.customers.create({ description: "a", email: "jo@example.com" });
  await stripe.customers.create({ description: "b", email: "jo@example.com", metadata: { kind: "team" } });
  await stripe.customers.create({ description: "c", name: 'Mar "AND" Co' });
  const found = await stripe.customers.search({ query, limit: 1 }).autoPagingToArray({ limit: 10 });
  expect(found.map(({ description }) => description).join("")).toBe(wanted);
});

test("the config's prices are there from the start, in both modes, beside those that are made", async () => {
  const { sim, stripe } = await billing();
  const { data } = await stripe.prices.list({ lookup_keys: ["team"], expand: ["data.product"] });
  expect(data).toMatchObject([
    { id: "price_team", unit_amount: 10_000, recurring: { interval: "month" }, product: { name: "Team" } },
  ]);
  const dearer = {
    currency: "usd",
    unit_amount: 12_000,
    recurring: { interval: "month" },
    product: data[0].product.id,
    lookup_key: "team",
  };
  await expect(stripe.prices.create(dearer)).rejects.toMatchObject({ param: "lookup_key" });
  const { id } = await stripe.prices.create({ ...dearer, transfer_lookup_key: true });
  expect(idsOf(await stripe.prices.list({ lookup_keys: ["team", "firm"] }))).toEqual([id, "price_firm"]);
  expect((await stripe.prices.list({ limit: 2 }).autoPagingToArray({ limit: 99 })).map((each) => each.id)).toEqual([
    id,
    ...Object.keys(PRICES),
  ]);
  const live = sdkAt(sim, { key: "sk_live_any" });
  expect(await live.prices.retrieve("price_team")).toMatchObject({ lookup_key: "team", livemode: true });
  await expect(live.prices.retrieve(id)).rejects.toMatchObject({ statusCode: 404 });
});

test("expand follows any path, through lists and into what is only there when asked for", async () => {
  const { stripe, subscribe } = await billing();
  const { id, customer } = await subscribe();
  const expand = [
    "items.data.price.product",
    "customer.invoice_settings.default_payment_method",
    "customer.subscriptions",
    "latest_invoice.payments",
  ];
  const whole = await stripe.subscriptions.retrieve(id, { expand });
  expect(whole).toMatchObject({
    items: { data: [{ price: { product: { name: "Team" } } }] },
    customer: {
      invoice_settings: { default_payment_method: { card: { last4: "4242" } } },
      subscriptions: { data: [{ id }] },
    },
  });
  const [payment] = whole.latest_invoice.payments.data;
  const paid = await stripe.invoicePayments.retrieve(payment.id, {
    expand: ["payment.payment_intent.latest_charge.customer"],
  });
  expect(paid.payment.payment_intent.latest_charge).toMatchObject({
    amount: 10_000,
    customer: { id: customer },
    payment_method_details: { card: { last4: "4242" } },
  });
  expect((await stripe.subscriptions.retrieve(id)).items.data[0].price.product).toMatch(/^prod_/);
});

const signup = (more) => (stripe, customer) =>
  stripe.subscriptions.create({ customer, items: [{ price: "price_team" }], ...more });

test.each([
  [signup({ items: undefined }), "items", "parameter_missing"],
  [signup({ items: [{ price: "price_none" }] }), "items[0][price]", "resource_missing"],
  [signup({ items: [{ price: "price_team", quantity: "two" }] }), "items[0][quantity]", /must be a number/],
  [signup({ items: [{ price: "price_setup" }] }), "items", /for one time/],
  [signup({ items: [{ price: "price_team" }, { price: "price_year" }] }), "items", /simulated/],
  [signup({ customer: "cus_none" }), "customer", "resource_missing"],
  [signup({ trial_days: 3 }), "trial_days", "parameter_unknown"],
  [signup({ trial_end: 5 }), "trial_end", /in the future/],
  [signup({ discounts: [{ coupon: "none" }] }), "discounts[0][coupon]", "resource_missing"],
  [signup({ transfer_data: { destination: "acct_1" } }), "transfer_data", /simulated/],
  [signup({ collection_method: "send_invoice" }), "collection_method", /simulated/],
  [signup({ expand: ["status"] }), "expand", /cannot be expanded/],
  [
    signup({ expand: ["latest_invoice.payments.data.payment.payment_intent"] }),
    "expand",
    "property_expansion_max_depth",
  ],
  [
    (stripe) =>
      stripe.prices.create({
        currency: "usd",
        unit_amount: 1,
        product_data: { name: "x" },
        recurring: { interval: "month", usage_type: "metered" },
      }),
    "recurring[usage_type]",
    /simulated/,
  ],
  [(stripe) => stripe.customers.search({ query: "email=jo" }), "query", /can't be read/],
  [(stripe) => stripe.customers.search({ query: 'city:"x"' }), "query", /city/],
  [(stripe) => stripe.customers.list({ limit: 101 }), "limit", /100/],
  [
    (stripe, customer) => checkout(stripe, { customer, customer_email: "a@example.com" }),
    "customer_email",
    /with customer/,
  ],
  [(stripe) => checkout(stripe, { mode: "payment" }), "line_items[0][price]", /recurring/],
  [
    (stripe) => checkout(stripe, { subscription_data: { application_fee_percent: 5 } }),
    "subscription_data[application_fee_percent]",
    /simulated/,
  ],
])("a wrong call (%#) gets a 400 that names its parameter, and changes nothing", async (call, param, what) => {
  const { stripe, customer, events } = await billing();
  const { id } = await customer();
  await events();
  const told = what instanceof RegExp ? { message: expect.stringMatching(what) } : { code: what };
  await expect(call(stripe, id)).rejects.toMatchObject({
    type: "StripeInvalidRequestError",
    statusCode: 400,
    param,
    ...told,
  });
  expect(await events()).toEqual([]);
});

test("what is ignored and could matter is reported, and what is harmless or switched off isn't", async ({
  onTestFinished,
}) => {
  const { sim, internals } = await startSimulator({
    gateway: await loadGateway("stripe"),
    gateway_options: { prices: PRICES },
  });
  onTestFinished(() => sim.close());
  const ignored = [];
  internals.onApiCall((call) => ignored.push(call.ignored));
  const stripe = sdkAt(sim);
  await checkout(stripe, {
    automatic_tax: { enabled: false },
    locale: "en",
    allow_promotion_codes: true,
    metadata: { tax_rates: "x" },
  });
  const { id } = await checkout(stripe, {
    automatic_tax: { enabled: true },
    line_items: [{ price: "price_team", tax_rates: ["txr_1"] }],
  });
  await stripe.checkout.sessions.retrieve(
    id,
    { expand: ["total_details.breakdown", "customer"] },
    { stripeAccount: "acct_1" },
  );
  expect(ignored).toEqual([
    [],
    ["line_items.tax_rates", "automatic_tax"],
    ["stripe-account", "expand=total_details.breakdown"],
  ]);
});

test("a key replays its first answer, also of a payment that was declined", async () => {
  const { stripe, customer, subscribe, types } = await billing();
  const given = [{ customer: (await customer()).id, items: [{ price: "price_team" }] }, { idempotencyKey: "one" }];
  const [first, second] = await Promise.all([
    stripe.subscriptions.create(...given),
    stripe.subscriptions.create(...given),
  ]);
  expect([second, (await stripe.invoices.list()).data.length]).toEqual([first, 1]);
  const { latest_invoice } = await subscribe({ card: "pm_card_chargeCustomerFail" });
  for (const _ of [1, 2])
    await expect(stripe.invoices.pay(latest_invoice, {}, { idempotencyKey: "two" })).rejects.toMatchObject({
      statusCode: 402,
    });
  expect((await types()).filter((type) => type === "charge.failed")).toHaveLength(1);
});

test("a checkout makes the customer, the subscription and its first invoice", async () => {
  const { stripe, events } = await billing();
  const coupon = await stripe.coupons.create({ percent_off: 10 });
  await stripe.promotionCodes.create({
    promotion: { type: "coupon", coupon: coupon.id },
    code: "TEN",
    max_redemptions: 1,
  });
  const line_items = [
    { price: "price_team", quantity: 2 },
    { price: "price_setup", quantity: 1 },
  ];
  const terms = {
    line_items,
    allow_promotion_codes: true,
    metadata: { on: "session" },
    subscription_data: { metadata: { on: "subscription" } },
  };
  const open = await checkout(stripe, terms);
  expect(open).toMatchObject({ mode: "subscription", amount_total: 20_500, subscription: null, customer: null });
  await events();
  expect(await submit(open.url, { code: "nine" })).toMatchObject({
    status: 422,
    text: expect.stringContaining("This code is invalid."),
  });
  expect((await submit(open.url, { code: " ten", email: "ann@example.com" })).headers.location).toBe(
    `http://localhost/done?s=${open.id}`,
  );

  const all = await events();
  expect(all.find(({ type }) => type === "customer.subscription.created").data.object).toMatchObject({
    status: "active",
    metadata: { on: "subscription" },
  });
  expect(all.at(-1)).toMatchObject({
    type: "checkout.session.completed",
    data: {
      object: { payment_status: "paid", payment_intent: null, amount_total: 18_450, metadata: { on: "session" } },
    },
  });
  const done = await stripe.checkout.sessions.retrieve(open.id, {
    expand: ["customer", "invoice", "subscription.default_payment_method"],
  });
  expect(done).toMatchObject({
    customer: { email: "ann@example.com" },
    invoice: {
      amount_paid: 18_450,
      billing_reason: "subscription_create",
      parent: { subscription_details: { metadata: { on: "subscription" } } },
    },
    subscription: { default_payment_method: { card: { last4: "4242" } }, quantity: 2 },
  });
  expect(idsOf(await stripe.checkout.sessions.list({ subscription: done.subscription.id }))).toEqual([open.id]);
  expect((await submit((await checkout(stripe, terms)).url, { code: "TEN" })).text).toContain("used up");
});

test.each([
  ["2025-03-31.basil", [], ["active"]],
  [BEFORE_BASIL, ["incomplete"], ["active"]],
])("under %s a card that is declined at checkout leaves %j", async (apiVersion, left, afterwards) => {
  const { sim, stripe } = await billing();
  const given = {
    mode: "subscription",
    line_items: [{ price: "price_team", quantity: 1 }],
    success_url: "http://localhost/",
  };
  const { url, id } = await stripe.checkout.sessions.create(given, { apiVersion });
  const statuses = async () => (await sim.subscriptions.list()).data.map(({ status }) => status);
  await submit(url, { card: "4000000000009995" });
  expect([await statuses(), (await http("GET", url)).text.includes("insufficient funds")]).toEqual([left, true]);
  await submit(url, { card: "4242424242424242" });
  expect([await statuses(), (await stripe.checkout.sessions.retrieve(id)).status]).toEqual([afterwards, "complete"]);
  await sim.clock.advance("1mo");
  expect((await stripe.invoices.list()).data.map(({ status }) => status)).toEqual(["paid", "paid"]);
});

test("a session that is left expires, and makes nothing", async () => {
  const { sim, stripe, types } = await billing();
  await stripe.checkout.sessions.expire((await checkout(stripe)).id);
  await checkout(stripe);
  await sim.clock.advance("2d");
  expect([await types(), (await stripe.customers.list()).data]).toEqual([
    Array(2).fill("checkout.session.expired"),
    [],
  ]);
});

test("setup mode saves a card, and takes no money", async () => {
  const { sim, stripe, customer, types } = await billing();
  const { id } = await customer(null);
  const session = await stripe.checkout.sessions.create({
    mode: "setup",
    customer: id,
    currency: "usd",
    success_url: "http://localhost/",
  });
  await types();
  await sim.payments.settle(session.id);
  expect(await types()).toEqual([
    "setup_intent.created",
    "payment_method.attached",
    "setup_intent.succeeded",
    "checkout.session.completed",
  ]);
  const done = await stripe.checkout.sessions.retrieve(session.id, { expand: ["setup_intent"] });
  expect([
    done.payment_status,
    idsOf(await stripe.customers.listPaymentMethods(id)),
    (await stripe.charges.list()).data,
  ]).toEqual(["no_payment_required", [done.setup_intent.payment_method], []]);
});

test("test cards are declined where Stripe's are", async () => {
  const { stripe, customer } = await billing();
  await expect(customer("pm_card_visa_chargeDeclinedInsufficientFunds")).rejects.toMatchObject({
    statusCode: 402,
    decline_code: "insufficient_funds",
  });
  await expect(
    stripe.paymentMethods.create({ type: "card", card: { number: "4111111111111112" } }),
  ).rejects.toMatchObject({ type: "StripeCardError" });
  const intent = await stripe.paymentIntents.create({ amount: 500, currency: "usd" });
  await expect(
    stripe.paymentIntents.confirm(intent.id, { payment_method: "pm_card_chargeDeclinedExpiredCard" }),
  ).rejects.toMatchObject({ code: "expired_card" });
  expect((await stripe.paymentIntents.confirm(intent.id, { payment_method: "pm_card_visa" })).status).toBe("succeeded");
});

test("an invoice of one's own takes pending items, pages its lines, and is paid out of band", async () => {
  const { stripe, customer, types } = await billing();
  const { id } = await customer();
  for (let amount = 1; amount <= 12; amount++)
    await stripe.invoiceItems.create({ customer: id, amount: amount * 100, currency: "usd" });
  const draft = await stripe.invoices.create({ customer: id, pending_invoice_items_behavior: "include" });
  expect([draft.total, draft.lines.data.length, draft.lines.has_more]).toEqual([7800, 10, true]);
  expect(await stripe.invoices.listLineItems(draft.id, { limit: 5 }).autoPagingToArray({ limit: 99 })).toHaveLength(12);
  await stripe.invoices.finalizeInvoice(draft.id);
  await types();
  await stripe.invoices.pay(draft.id, { paid_out_of_band: true });
  expect(await types()).toEqual(["payment_intent.canceled", "invoice.updated", "invoice.paid"]);
  await expect(stripe.invoices.voidInvoice(draft.id)).rejects.toMatchObject({
    statusCode: 400,
    message: expect.stringContaining("is paid"),
  });
});

test("items are added, changed and removed by their own calls", async () => {
  const { stripe, subscribe } = await billing();
  const { id: subscription, items } = await subscribe();
  const added = await stripe.subscriptionItems.create({ subscription, price: "price_firm", quantity: 2 });
  expect(await stripe.subscriptionItems.update(added.id, { quantity: 5 })).toMatchObject({
    quantity: 5,
    price: { id: "price_firm" },
  });
  await stripe.subscriptionItems.del(items.data[0].id);
  expect(idsOf(await stripe.subscriptionItems.list({ subscription }))).toEqual([added.id]);
  await expect(stripe.subscriptionItems.del(added.id)).rejects.toMatchObject({ statusCode: 400 });
  expect((await stripe.invoices.createPreview({ subscription })).total).toBe(190_000);
});

test("a portal has only the buttons and the plans of its configuration", async () => {
  const { stripe, subscribe, statusOf } = await billing();
  const subscription = await subscribe();
  const { id: configuration } = await stripe.billingPortal.configurations.create({
    business_profile: { headline: "Hello" },
    features: {
      subscription_cancel: { enabled: true, mode: "immediately" },
      subscription_update: {
        enabled: true,
        default_allowed_updates: ["price"],
        products: [{ product: "any", prices: ["price_firm"] }],
      },
    },
  });
  expect(idsOf(await stripe.billingPortal.configurations.list())).toEqual([configuration]);
  const { url } = await stripe.billingPortal.sessions.create({ customer: subscription.customer, configuration });
  const { text } = await http("GET", url);
  expect(["Firm", "Yearly", "Change card"].map((words) => text.includes(words))).toEqual([true, false, false]);
  await submit(url, { action: "cancel", subscription: subscription.id });
  expect(await statusOf(subscription)).toBe("canceled");
});

test("deleting a customer cancels their subscriptions", async () => {
  const { stripe, subscribe, types } = await billing();
  const { customer } = await subscribe();
  await stripe.customers.del(customer);
  expect([await types(), await stripe.customers.retrieve(customer)]).toEqual([
    ["sub.deleted", "customer.deleted"],
    { id: customer, object: "customer", deleted: true },
  ]);
});

test("an endpoint that the API makes gets its own types, in its own version, under its own secret", async () => {
  const { sim, stripe, subscribe, shop } = await billing();
  const other = await handler();
  const given = { url: other.url, enabled_events: ["customer.subscription.created"], api_version: BEFORE_BASIL };
  const { id, secret } = await stripe.webhookEndpoints.create(given);
  await subscribe();
  const [old, ...more] = other.requests.map(({ body, headers }) =>
    stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret),
  );
  const usual = shop.requests.map(({ body }) => JSON.parse(body)).find((event) => event.id === old.id);
  expect([
    more,
    old.api_version,
    "current_period_end" in old.data.object,
    "current_period_end" in usual.data.object,
  ]).toEqual([[], BEFORE_BASIL, true, false]);
  expect(await stripe.events.retrieve(old.id)).toEqual(usual);
  await stripe.webhookEndpoints.update(id, { disabled: true });
  await subscribe();
  await stripe.webhookEndpoints.del(id);
  expect([
    other.requests.length,
    (await sim.endpoints.list()).data.length,
    (await stripe.webhookEndpoints.list()).data,
  ]).toEqual([1, 1, []]);
});

test("a subscription whose price was taken out of the config stops, and the rest go on", async () => {
  const db = join(tempFolder(), "state.db");
  const before = await simulator({ gateway: "stripe", db, gateway_options: { prices: PRICES } });
  const made = [
    await before.subscriptions.create({ price: "team" }),
    await before.subscriptions.create({ price: "firm" }),
  ];
  await before.close();
  const sim = await simulator({
    gateway: "stripe",
    db,
    gateway_options: { prices: { price_firm: PRICES.price_firm } },
  });
  await sim.clock.advance("2mo");
  expect(await Promise.all(made.map(async ({ id }) => (await sim.subscriptions.get(id)).invoices.length))).toEqual([
    1, 3,
  ]);
});
