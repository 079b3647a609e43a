import { expect, test } from "vitest";
import { billing, dayOf, seconds } from "../support/billing.js";

const ofType = (events, type) => events.filter((event) => event.type === type).map(({ data }) => data);
const periodOf = ({ items }) => [items.data[0].current_period_start, items.data[0].current_period_end].map(dayOf);

test("a renewal moves the period first, and takes the money an hour later", async () => {
  const { sim, subscribe, events, types, invoices } = await billing();
  const subscription = await subscribe();
  await sim.clock.advance("29d");
  const [upcoming] = await events();
  expect(upcoming).toMatchObject({
    type: "invoice.upcoming",
    created: seconds("2030-04-24"),
    data: { object: { total: 10_000 } },
  });
  expect(upcoming.data.object).not.toHaveProperty("id");

  await sim.clock.advance("1d");
  const [updated, created, ...others] = await events();
  expect([updated.type, created.type, created.data.object.status, others]).toEqual([
    "customer.subscription.updated",
    "invoice.created",
    "draft",
    [],
  ]);
  expect(periodOf(updated.data.object)).toEqual(["2030-05-01", "2030-06-01"]);
  expect(Object.keys(updated.data.previous_attributes)).toEqual(["items", "latest_invoice"]);
  expect(periodOf(updated.data.previous_attributes)).toEqual(["2030-04-01", "2030-05-01"]);

  await sim.clock.advance("59m");
  expect(await types()).toEqual([]);
  await sim.clock.advance("1m");
  expect(await types()).toEqual([
    "invoice.updated",
    "payment_intent.created",
    "invoice.finalized",
    "charge.succeeded",
    "payment_intent.succeeded",
    "invoice.paid",
    "invoice.payment_succeeded",
    "invoice_payment.paid",
  ]);
  const [, renewal] = await invoices(subscription);
  expect(renewal).toMatchObject({
    billing_reason: "subscription_cycle",
    amount_paid: 10_000,
    attempt_count: 1,
    number: expect.stringMatching(/-0002$/),
  });
  // The invoice's own period looks back, and its line has what was bought.
  expect([renewal.period_end, renewal.lines.data[0].period.end].map(dayOf)).toEqual(["2030-05-01", "2030-06-01"]);
});

test.each([
  ["2031-12-31", "price_team", "4mo", ["2031-12-31", "2032-01-31", "2032-02-29", "2032-03-31", "2032-04-30"]],
  ["2031-01-30", "price_team", "2mo", ["2031-01-30", "2031-02-28", "2031-03-30"]],
  ["2032-02-29", "price_year", "4y", ["2032-02-29", "2033-02-28", "2034-02-28", "2035-02-28", "2036-02-29"]],
])("from %s, %s renews where Stripe's does", async (day, price, by, days) => {
  const { sim, subscribe, invoices } = await billing({ start: `${day}T10:00:00Z` });
  const subscription = await subscribe({ items: [{ price }] });
  await sim.clock.advance(by);
  const all = await invoices(subscription);
  expect(all.map(({ created }) => dayOf(created))).toEqual(days);
  expect(new Set(all.map(({ status, total }) => `${status} ${total}`)).size).toBe(1);
});

test.each([
  ["after two retries", 2, "2030-05-01T02:15:00Z"],
  ["never", Infinity, "2030-05-04T00:00:00Z"],
])("a draft waits for invoice.created to be acknowledged %s", async (_, refusals, finalized) => {
  let refused = 0;
  const answer = ({ body }) =>
    body.includes("subscription_cycle") && body.includes('"invoice.created"') && refused++ < refusals ? 500 : 200;
  const { sim, subscribe, invoices } = await billing({ answer });
  const subscription = await subscribe();
  await sim.clock.advance("35d");
  expect((await invoices(subscription))[1].status_transitions.paid_at).toBe(seconds(finalized));
});

test.each([
  ["canceled", ["10000 paid", "10000 open"]],
  ["unpaid", ["10000 paid", "10000 open", "10000 draft"]],
  ["past_due", ["10000 paid", "10000 open", "10000 open"]],
])("dunning that ends in %s", async (ending, invoicesAfter) => {
  const { sim, subscribe, events, statusOf, totals } = await billing({
    // biome-ignore lint/suspicious/noThenProperty: it is the option's name
    dunning: { retries: ["3d", "5d"], then: ending },
  });
  const subscription = await subscribe();
  await sim.subscriptions.failNext(subscription.id);
  await sim.subscriptions.renew(subscription.id);
  expect(await statusOf(subscription)).toBe("past_due");
  await sim.clock.advance("8d");
  const all = await events();
  expect(
    ofType(all, "invoice.payment_failed").map(({ object }) => [
      object.attempt_count,
      object.next_payment_attempt && dayOf(object.next_payment_attempt),
    ]),
  ).toEqual([
    [1, "2030-05-04"],
    [2, "2030-05-09"],
    [3, null],
  ]);
  expect(ofType(all, "charge.failed").map(({ object }) => object.failure_code)).toEqual(Array(3).fill("card_declined"));
  expect(await statusOf(subscription)).toBe(ending);
  expect(ofType(all, "customer.subscription.deleted").map(({ object }) => object.cancellation_details.reason)).toEqual(
    ending === "canceled" ? ["payment_failed"] : [],
  );
  if (ending === "past_due") await sim.subscriptions.failNext(subscription.id);
  await sim.clock.advance("24d");
  expect(await totals(subscription)).toEqual(invoicesAfter);
});

test.each([
  ["a retry", ({ sim }) => sim.clock.advance("3d"), 1],
  ["the buyer", ({ sim }, { id }) => sim.subscriptions.pay(id)],
  [
    "the merchant",
    async ({ stripe }, { id }) => stripe.invoices.pay((await stripe.subscriptions.retrieve(id)).latest_invoice),
  ],
  [
    "a new card",
    async ({ stripe, sim }, { customer }) => {
      const card = await stripe.paymentMethods.attach("pm_card_mastercard", { customer });
      await stripe.customers.update(customer, { invoice_settings: { default_payment_method: card.id } });
      await sim.clock.advance("3d");
    },
  ],
])("a failed renewal is recovered by %s, and its period stays", async (_, recover, times) => {
  const world = await billing();
  const subscription = await world.subscribe();
  await world.sim.subscriptions.failNext(subscription.id, { times });
  await world.sim.subscriptions.renew(subscription.id);
  await world.events();
  await recover(world, subscription);
  const [updated, ...more] = ofType(await world.events(), "customer.subscription.updated");
  expect([updated.object.status, updated.previous_attributes, more]).toEqual(["active", { status: "past_due" }, []]);
  await world.sim.clock.advance("31d");
  expect(await world.totals(subscription)).toEqual(Array(3).fill("10000 paid"));
});

test("a card that needs authentication is charged once, and counted at every try", async () => {
  const { sim, subscribe, types } = await billing();
  await subscribe({ card: "pm_card_authenticationRequired", trial_period_days: 1 });
  await sim.clock.advance("20d");
  const all = await types();
  expect(
    ["payment_intent.requires_action", "invoice.payment_failed", "invoice.payment_action_required", "sub.deleted"].map(
      (type) => all.filter((each) => each === type).length,
    ),
  ).toEqual([1, 4, 4, 1]);
});

test("a first payment that fails leaves it incomplete for 23 hours", async () => {
  const { sim, stripe, subscribe, customer, statusOf, types, totals } = await billing();
  const subscription = await subscribe({ card: "pm_card_chargeCustomerFail" });
  await sim.clock.advance("22h59m");
  expect([await statusOf(subscription), await types()]).toEqual(["incomplete", []]);
  await sim.clock.advance("1y");
  expect([await statusOf(subscription), await totals(subscription)]).toEqual(["incomplete_expired", ["10000 void"]]);
  expect(await types()).toEqual(["invoice.updated", "payment_intent.canceled", "invoice.voided", "sub.updated"]);

  const { id } = await customer("pm_card_chargeCustomerFail");
  const strict = { customer: id, items: [{ price: "price_team" }], payment_behavior: "error_if_incomplete" };
  await expect(stripe.subscriptions.create(strict)).rejects.toMatchObject({
    type: "StripeCardError",
    decline_code: "generic_decline",
  });
  expect((await stripe.subscriptions.list({ customer: id, status: "all" })).data).toEqual([]);
});

test.each([
  ["the API", ({ stripe }, id) => stripe.paymentIntents.confirm(id, { payment_method: "pm_card_visa" })],
  ["pay", ({ sim }, id) => sim.payments.settle(id)],
])("default_incomplete waits for its intent to be paid by %s, and keeps the card", async (_, pay) => {
  const world = await billing();
  const subscription = await world.subscribe({
    card: null,
    payment_behavior: "default_incomplete",
    payment_settings: { save_default_payment_method: "on_subscription" },
    expand: ["latest_invoice.confirmation_secret"],
  });
  expect(subscription.status).toBe("incomplete");
  await pay(world, subscription.latest_invoice.confirmation_secret.client_secret.split("_secret_")[0]);
  await world.sim.clock.advance("1mo");
  expect([await world.statusOf(subscription), await world.totals(subscription)]).toEqual([
    "active",
    ["10000 paid", "10000 paid"],
  ]);
});

test("a trial warns three days before its end, and is active for an hour before it is paid", async () => {
  const { sim, subscribe, events, totals, statusOf } = await billing();
  const subscription = await subscribe({ trial_period_days: 14 });
  expect([subscription.status, ...periodOf(subscription)]).toEqual(["trialing", "2030-04-01", "2030-04-15"]);
  await sim.clock.advance("14d");
  const warnings = (await events()).filter(({ type }) => type.endsWith("trial_will_end"));
  expect(warnings.map(({ created }) => dayOf(created))).toEqual(["2030-04-12"]);
  expect([await statusOf(subscription), await totals(subscription)]).toEqual(["active", ["0 paid", "10000 draft"]]);
});

test.each([
  ["cancel", "canceled"],
  ["pause", "paused"],
  ["create_invoice", "past_due"],
])("a trial without a card that is to %s ends %s", async (missing_payment_method, status) => {
  const { sim, subscribe, statusOf } = await billing();
  const trial_settings = { end_behavior: { missing_payment_method } };
  const subscription = await subscribe({ card: null, trial_period_days: 2, trial_settings });
  await sim.clock.advance("3d");
  expect(await statusOf(subscription)).toBe(status);
});

test("a paused one makes no invoices, and resumes with a new period", async () => {
  const { sim, stripe, subscribe, types, totals } = await billing();
  const subscription = await subscribe();
  await sim.clock.advance("15d");
  await stripe.subscriptions.pause(subscription.id);
  await sim.clock.advance("61d");
  const resumed = await stripe.subscriptions.resume(subscription.id);
  expect([resumed.status, ...periodOf(resumed)]).toEqual(["active", "2030-06-16", "2030-07-16"]);
  expect(await totals(subscription)).toEqual(["10000 paid", "5000 paid"]);
  expect((await types()).filter((type) => /paused|resumed/.test(type))).toEqual(["sub.paused", "sub.resumed"]);
});

test.each([
  ["keep_as_draft", "draft"],
  ["void", "void"],
  ["mark_uncollectible", "uncollectible"],
])("while collection is paused with %s, invoices are %s", async (behavior, status) => {
  const { sim, stripe, subscribe, totals, statusOf } = await billing();
  const subscription = await subscribe();
  await stripe.subscriptions.update(subscription.id, {
    pause_collection: { behavior, resumes_at: seconds("2030-05-20") },
  });
  await sim.clock.advance("2mo");
  expect([await statusOf(subscription), ...(await totals(subscription))]).toEqual([
    "active",
    "10000 paid",
    `10000 ${status}`,
    "10000 paid",
  ]);
});

test("a cancel at the period's end is dated when it was asked for, and can be undone", async () => {
  const { sim, stripe, subscribe, events, totals } = await billing();
  const [leaving, staying] = [await subscribe(), await subscribe()];
  await sim.clock.advance("9d");
  for (const { id } of [leaving, staying]) await stripe.subscriptions.update(id, { cancel_at_period_end: true });
  const undone = await stripe.subscriptions.update(staying.id, { cancel_at_period_end: false });
  expect(undone).toMatchObject({ cancel_at: null, canceled_at: null, cancellation_details: { reason: null } });
  await events();
  await sim.clock.advance("1mo");
  const told = (await events()).filter(({ data }) =>
    [data.object.id, data.object.customer].some((id) => id === leaving.id || id === leaving.customer),
  );
  expect(told).toMatchObject([
    {
      type: "customer.subscription.deleted",
      data: { object: { status: "canceled", canceled_at: seconds("2030-04-10"), ended_at: seconds("2030-05-01") } },
    },
  ]);
  expect([await totals(leaving), await totals(staying)]).toEqual([["10000 paid"], ["10000 paid", "10000 paid"]]);
});

test("a cancel inside a later period shortens that period, and its price", async () => {
  const { sim, subscribe, totals, statusOf } = await billing({ start: "2030-03-01T00:00:00Z" });
  const subscription = await subscribe({ cancel_at: seconds("2030-04-16") });
  await sim.clock.advance("3mo");
  expect([await statusOf(subscription), ...(await totals(subscription))]).toEqual([
    "canceled",
    "10000 paid",
    "5000 paid",
  ]);
});

test("a cancel now stops the retries, drops prorations, and can't be undone", async () => {
  const { sim, stripe, subscribe, types, totals } = await billing();
  const subscription = await subscribe();
  await sim.subscriptions.failNext(subscription.id, { times: 1 });
  await sim.subscriptions.renew(subscription.id);
  await sim.subscriptions.change(subscription.id, { price: "firm" });
  await stripe.subscriptions.cancel(subscription.id);
  await types();
  await sim.clock.advance("2mo");
  expect([await types(), await totals(subscription)]).toEqual([[], ["10000 paid", "10000 open"]]);
  expect((await stripe.invoiceItems.list({ pending: true })).data).toEqual([]);
  await expect(stripe.subscriptions.update(subscription.id, { cancel_at_period_end: false })).rejects.toMatchObject({
    statusCode: 400,
  });
  expect(await stripe.subscriptions.update(subscription.id, { metadata: { a: "b" } })).toMatchObject({
    metadata: { a: "b" },
  });
});

// The first row is the example in the SDK's own description of an update.
test.each([
  ["an upgrade", { price: "price_firm" }, {}, ["25000 paid"], "2030-06-01"],
  [
    "one that is billed now",
    { price: "price_firm" },
    { proration_behavior: "always_invoice" },
    ["5000 paid", "20000 paid"],
    "2030-06-01",
  ],
  ["one without proration", { price: "price_firm" }, { proration_behavior: "none" }, ["20000 paid"], "2030-06-01"],
  ["more seats", { quantity: 3 }, {}, ["40000 paid"], "2030-06-01"],
  ["a second item", { id: undefined, price: "price_firm" }, {}, ["40000 paid"], "2030-06-01"],
  ["a new interval", { price: "price_year" }, {}, ["95000 paid"], "2031-04-16"],
  ["a new anchor", {}, { billing_cycle_anchor: { type: "now" } }, ["5000 paid"], "2030-05-16"],
  ["a trial", {}, { trial_end: seconds("2030-06-01") }, ["-5000 paid"], "2030-06-01"],
])("at mid-month, %s", async (_, item, more, invoicesAfter, periodEnd) => {
  const { sim, stripe, subscribe, totals } = await billing();
  const { id, items } = await subscribe();
  await sim.clock.advance("15d");
  const details = { items: [{ id: items.data[0].id, ...item }], ...more };
  const preview = await stripe.invoices.createPreview({ subscription: id, subscription_details: details });
  expect(await totals({ id })).toEqual(["10000 paid"]);
  await stripe.subscriptions.update(id, details);
  await sim.clock.advance("16d");
  expect((await totals({ id })).slice(1)).toEqual(invoicesAfter);
  expect(`${preview.total} paid`).toBe(invoicesAfter[0]);
  expect(periodOf(await stripe.subscriptions.retrieve(id))[1]).toBe(periodEnd);
});

test("a downgrade's credit goes to the balance, and pays the next invoices", async () => {
  const { sim, subscribe, invoices, stripe } = await billing();
  const subscription = await subscribe({ items: [{ price: "price_team", quantity: 4 }] });
  await sim.clock.advance("15d");
  await sim.subscriptions.change(subscription.id, { quantity: 1, proration: "always_invoice" });
  expect((await stripe.customers.retrieve(subscription.customer)).balance).toBe(-15_000);
  await sim.clock.advance("3mo");
  expect((await invoices(subscription)).map(({ amount_paid }) => amount_paid)).toEqual([40_000, 0, 0, 5000, 10_000]);
});

test("a free plan bills now when it starts to cost, and a trial that is ended early does too", async () => {
  const { sim, stripe, subscribe, totals, types } = await billing();
  const [free, trial] = [
    await subscribe({ items: [{ price: "price_free" }] }),
    await subscribe({ trial_period_days: 30 }),
  ];
  await sim.clock.advance("10d");
  expect((await sim.subscriptions.change(free.id, { price: "team" })).period_end).toBe("2030-05-11T00:00:00.000Z");
  await types();
  expect((await stripe.subscriptions.update(trial.id, { trial_end: "now" })).status).toBe("active");
  expect(await types()).toContain("sub.trial_will_end");
  expect([await totals(free), await totals(trial)]).toEqual(Array(2).fill(["0 paid", "10000 paid"]));
});

test.each([
  [{ percent_off: 25 }, {}, [7500, 10_000, 10_000, 10_000]],
  [{ percent_off: 25 }, { trial_period_days: 30 }, [0, 7500, 10_000, 10_000]],
  [{ amount_off: 15_000, currency: "usd", duration: "repeating", duration_in_months: 2 }, {}, [0, 0, 10_000, 10_000]],
  [{ percent_off: 12.5, duration: "forever" }, {}, [8750, 8750, 8750, 8750]],
])("the coupon %j, with %j", async (coupon, more, wanted) => {
  const { sim, stripe, subscribe, invoices } = await billing();
  const { id } = await stripe.coupons.create(coupon);
  const subscription = await subscribe({ discounts: [{ coupon: id }], ...more });
  await stripe.coupons.del(id);
  await sim.clock.advance("3mo");
  expect((await invoices(subscription)).map(({ total }) => total)).toEqual(wanted);
});

test.each([
  ["pm_card_visa", ["requires_confirmation", "succeeded"]],
  ["pm_card_threeDSecure2Required", ["requires_confirmation", "requires_action"]],
])("default_incomplete with the saved card %s goes through %j", async (card, statuses) => {
  const { sim, stripe, subscribe, statusOf } = await billing();
  const subscription = await subscribe({ card, payment_behavior: "default_incomplete" });
  const [waiting] = (await stripe.paymentIntents.list()).data;
  expect([waiting.status, (await stripe.paymentIntents.confirm(waiting.id)).status]).toEqual(statuses);
  await sim.payments.settle(waiting.id);
  expect(await statusOf(subscription)).toBe("active");
});

test("a trial whose setup fee is declined is incomplete until that is paid", async () => {
  const { sim, subscribe } = await billing();
  const add_invoice_items = [{ price: "price_setup" }];
  const { id, status } = await subscribe({
    card: "pm_card_chargeCustomerFail",
    trial_period_days: 14,
    add_invoice_items,
  });
  expect([status, (await sim.subscriptions.pay(id)).status]).toEqual(["incomplete", "trialing"]);
});

test("a cancel inside a trial that is undone leaves the trial whole", async () => {
  const { sim, stripe, subscribe, statusOf } = await billing();
  const subscription = await subscribe({ trial_period_days: 30, cancel_at: seconds("2030-04-10") });
  await stripe.subscriptions.update(subscription.id, { cancel_at: "" });
  await sim.clock.advance("29d");
  expect(await statusOf(subscription)).toBe("trialing");
});

test.each([
  [{ discounts: [{ coupon: "free" }] }, 0],
  [{ discounts: [{ coupon: "half" }] }, -2500],
  [{ billing_cycle_anchor: seconds("2030-04-20"), proration_behavior: "none" }, 0],
])("a credit gives back only what was billed, with %j", async (terms, balance) => {
  const { sim, stripe, subscribe } = await billing();
  for (const [id, percent_off] of [
    ["free", 100],
    ["half", 50],
  ])
    await stripe.coupons.create({ id, percent_off });
  const { id, customer } = await subscribe(terms);
  await sim.clock.advance("15d");
  await stripe.subscriptions.cancel(id, { prorate: true, invoice_now: true });
  await sim.clock.advance("1h");
  expect((await stripe.customers.retrieve(customer)).balance).toBe(balance);
});

test("a balance pays only in its own currency", async () => {
  const { stripe, customer } = await billing({ prices: { yen: { amount: 2000, currency: "JPY", interval: "month" } } });
  const { id } = await customer("pm_card_visa", { balance: -1500 });
  const made = await stripe.subscriptions.create({
    customer: id,
    items: [{ price: "yen" }],
    expand: ["latest_invoice", "customer"],
  });
  expect([made.latest_invoice.amount_paid, made.customer.balance]).toEqual([2000, -1500]);
});

test("a schedule gives each phase's coupon once, even if that is gone by then, and keeps the cancel to itself", async () => {
  const { sim, stripe, customer, totals } = await billing();
  for (const id of ["first", "later"]) await stripe.coupons.create({ id, percent_off: 50, max_redemptions: 1 });
  const phase = (coupon) => ({
    items: [{ price: "price_team" }],
    discounts: [{ coupon }],
    duration: { interval: "month", interval_count: 2 },
  });
  const phases = [phase("first"), phase("later")];
  const { id, subscription } = await stripe.subscriptionSchedules.create({
    customer: (await customer()).id,
    start_date: "now",
    phases,
  });
  await stripe.coupons.del("later");
  await stripe.subscriptionSchedules.update(id, { metadata: { a: "b" } });
  await expect(stripe.subscriptions.update(subscription, { cancel_at_period_end: true })).rejects.toThrow("managed by");
  await sim.clock.advance("3mo");
  expect(await totals({ id: subscription })).toEqual(["5000 paid", "10000 paid", "5000 paid", "10000 paid"]);
});

test("an anchor in the future prorates the first period", async () => {
  const { sim, subscribe, totals } = await billing();
  const subscription = await subscribe({ billing_cycle_anchor: seconds("2030-04-16") });
  await sim.clock.advance("16d");
  // 15 days of the 31 from 16 March.
  expect(await totals(subscription)).toEqual(["4839 paid", "10000 paid"]);
});

test.each([
  ["release", "active", "released", ["10000 paid", "10000 paid", "20000 paid", "20000 paid"]],
  ["cancel", "canceled", "completed", ["10000 paid", "10000 paid", "20000 paid"]],
])("a schedule that starts later, changes price and ends in %s", async (end_behavior, status, ended, wanted) => {
  const { sim, stripe, customer, totals, statusOf } = await billing();
  const phases = [
    { items: [{ price: "price_team" }], duration: { interval: "month", interval_count: 2 } },
    { items: [{ price: "price_firm" }] },
  ];
  const { id } = await stripe.subscriptionSchedules.create({
    customer: (await customer()).id,
    start_date: seconds("2030-05-01"),
    end_behavior,
    phases,
  });
  await sim.clock.advance("4mo");
  const schedule = await stripe.subscriptionSchedules.retrieve(id);
  const subscription = { id: schedule.subscription ?? schedule.released_subscription };
  expect([schedule.status, await statusOf(subscription), await totals(subscription)]).toEqual([ended, status, wanted]);
});

test("a renewal's charge can be refunded and disputed, and the subscription stays", async () => {
  const { sim, stripe, subscribe, events, statusOf } = await billing();
  const subscription = await subscribe();
  await sim.subscriptions.renew(subscription.id);
  const [renewal, first] = (await stripe.charges.list({ customer: subscription.customer })).data;
  await events();
  await stripe.refunds.create({ charge: renewal.id });
  await sim.disputes.open(first.payment_intent);
  const all = await events();
  expect(ofType(all, "charge.refunded")).toMatchObject([
    { object: { customer: subscription.customer, amount_refunded: 10_000 } },
  ]);
  const [{ object: dispute }] = ofType(all, "charge.dispute.created");
  const { data } = await stripe.invoicePayments.list({
    payment: { type: "payment_intent", payment_intent: dispute.payment_intent },
  });
  expect([data.map(({ invoice }) => invoice), await statusOf(subscription)]).toEqual([
    [subscription.latest_invoice],
    "active",
  ]);
});

test("a test clock moves only its own customers, a year at once, while the handler keeps up", async () => {
  const { stripe, shop, customer, subscribe, totals } = await billing();
  const elsewhere = await subscribe();
  const clock = await stripe.testHelpers.testClocks.create({ frozen_time: seconds("2020-01-31") });
  const { id } = await customer("pm_card_visa", { test_clock: clock.id });
  const subscription = await stripe.subscriptions.create({ customer: id, items: [{ price: "price_team" }] });
  expect([subscription.test_clock, dayOf(subscription.created)]).toEqual([clock.id, "2020-01-31"]);
  const frozen_time = seconds("2021-01-31T01:00:00Z");
  expect((await stripe.testHelpers.testClocks.advance(clock.id, { frozen_time })).status).toBe("advancing");
  while (!shop.requests.at(-1).body.includes("test_clock.ready")) await shop.received(shop.requests.length + 1);
  expect(await stripe.testHelpers.testClocks.retrieve(clock.id)).toMatchObject({ status: "ready", frozen_time });
  expect([await totals(subscription), await totals(elsewhere)]).toEqual([Array(13).fill("10000 paid"), ["10000 paid"]]);
  expect((await stripe.subscriptions.list()).data.map((each) => each.id)).toEqual([elsewhere.id]);
  await stripe.testHelpers.testClocks.del(clock.id);
  await expect(stripe.subscriptions.retrieve(subscription.id)).rejects.toMatchObject({ code: "resource_missing" });
});
