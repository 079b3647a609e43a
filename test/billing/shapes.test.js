// Every event and answer of a long life is written out as TypeScript, and checked against each SDK's own types.
import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Stripe from "stripe";
import StripeBeforeBasil from "stripe-acacia";
import { expect, test } from "vitest";
import { BEFORE_BASIL, billing, seconds } from "../support/billing.js";
import { inProject } from "../support/processes.js";
import { tempFolder } from "../support/servers.js";

async function longLife({ sim, stripe, subscribe, customer }, isOld) {
  const coupon = await stripe.coupons.create({ percent_off: 10, duration: "repeating", duration_in_months: 2 });
  await stripe.promotionCodes.create(
    isOld ? { coupon: coupon.id } : { promotion: { type: "coupon", coupon: coupon.id } },
  );
  await stripe.products.create({ name: "Extra", default_price_data: { currency: "usd", unit_amount: 100 } });
  const { id, customer: buyer } = await subscribe({
    discounts: [{ coupon: coupon.id }],
    add_invoice_items: [{ price: "price_setup" }],
  });
  await subscribe({
    card: null,
    trial_period_days: 5,
    trial_settings: { end_behavior: { missing_payment_method: "pause" } },
  });
  await subscribe({ card: "pm_card_chargeCustomerFail" });
  await sim.subscriptions.create({ price: "firm" });
  await sim.clock.advance("10d");
  await sim.subscriptions.change(id, { price: "firm" });
  await sim.subscriptions.failNext(id, { times: 1 });
  await sim.clock.advance("1mo");
  const flow_data = { type: "subscription_cancel", subscription_cancel: { subscription: id } };
  await stripe.billingPortal.sessions.create({ customer: buyer, flow_data });
  await stripe.subscriptionSchedules.release((await stripe.subscriptionSchedules.create({ from_subscription: id })).id);
  const setup = await stripe.checkout.sessions.create({
    mode: "setup",
    currency: "usd",
    customer: (await customer()).id,
  });
  await sim.payments.settle(setup.id);
  const { payment_id } = await sim.pay({ amount: 900 });
  await sim.refunds.create({ payment_id, amount: 100 });
  await sim.disputes.open(payment_id);
  await stripe.testHelpers.testClocks.create({ frozen_time: seconds("2030-01-01") });
  await stripe.subscriptions.cancel(id);
  await sim.clock.advance("0s");
}

/** Stripe sends a subscription's `plan` and `quantity` though its types lack them, and the newer SDK parses decimals. */
function literalOf(event, isOld) {
  const text = JSON.stringify(event, function (key, value) {
    if (this.object === "subscription" && (key === "plan" || key === "quantity")) return undefined;
    if (key === "previous_attributes") return undefined;
    return value;
  });
  const whole = isOld
    ? text
    : text
        .replace(/(_decimal"):"[^"]*"/g, "$1:decimal")
        .replaceAll('"object":"line_item"', '"object":"line_item","subscription":null');
  return event.type === "invoice.upcoming" ? whole.replace('"object":"invoice"', '"id":"","object":"invoice"') : whole;
}

function typeErrors(sdk, source) {
  const folder = tempFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(inProject(`node_modules/${sdk}`), join(folder, "node_modules/stripe"));
  writeFileSync(join(folder, "events.ts"), source);
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "events.ts"];
  return new Promise((resolve) =>
    execFile(inProject("node_modules/.bin/tsc"), flags, { cwd: folder, maxBuffer: 2 ** 26 }, (error, output) =>
      resolve(output || error?.message || ""),
    ),
  );
}

const typeName = (type) =>
  `${type.replace(/(?:^|[._])(\w)/g, (_, letter) => letter.toUpperCase()).replace("Invoiceitem", "InvoiceItem")}Event`;

test.each([
  ["stripe", Stripe, "2026-12-16.endive"],
  ["stripe-acacia", StripeBeforeBasil, BEFORE_BASIL],
])(
  "every event fits the types of %s, and of no other shape",
  async (sdk, Sdk, api_version) => {
    const isOld = api_version === BEFORE_BASIL;
    const world = await billing({ Sdk, api_version });
    await longLife(world, isOld);
    const events = world.shop.requests
      .map(({ body }) => JSON.parse(body))
      .filter(({ type }) => !(isOld && type === "invoice_payment.paid"));
    expect(new Set(events.map(({ type }) => type)).size).toBeGreaterThan(35);
    const sourceOf = (some) =>
      [
        'import type Stripe from "stripe";',
        "declare const decimal: never;",
        ...some.map((event) => `(${literalOf(event, isOld)}) satisfies Stripe.${typeName(event.type)};`),
      ].join("\n");
    expect(await typeErrors(sdk, sourceOf(events))).toBe("");
    const paid = events.find(({ type }) => type === "invoice.paid");
    expect(await typeErrors(isOld ? "stripe" : "stripe-acacia", sourceOf([paid]))).toContain("error TS");
  },
  60_000,
);

test("a call has the shape of its header, whatever the account's version", async () => {
  const { sim, stripe, subscribe } = await billing();
  const { id, latest_invoice, customer } = await subscribe();
  const old = new StripeBeforeBasil("sk_test_any", {
    host: "127.0.0.1",
    port: new URL(sim.url).port,
    protocol: "http",
  });
  const invoice = await old.invoices.retrieve(latest_invoice, {
    expand: ["payment_intent.invoice", "charge", "subscription"],
  });
  expect(invoice).toMatchObject({
    paid: true,
    subscription: { id, current_period_end: seconds("2030-05-01") },
    payment_intent: { invoice: { id: latest_invoice } },
    charge: { invoice: latest_invoice },
    lines: { data: [{ type: "subscription", price: { id: "price_team" }, proration: false }] },
  });
  expect((await old.invoices.retrieveUpcoming({ customer, subscription_items: [{ price: "price_firm" }] })).total).toBe(
    20_000,
  );
  const [now, subscription] = [await stripe.invoices.retrieve(latest_invoice), await stripe.subscriptions.retrieve(id)];
  const gone = [
    now.subscription,
    now.payment_intent,
    now.charge,
    now.paid,
    now.lines.data[0].price,
    subscription.current_period_end,
  ];
  expect(gone).toEqual(Array(6).fill(undefined));
});
