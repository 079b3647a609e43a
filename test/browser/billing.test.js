import { expect, test } from "vitest";
import { billing } from "../support/billing.js";
import { newPage, overflowsSideways } from "../support/browser.js";
import { countOf, open, textOf } from "../support/dashboard.js";

const MARKUP = "<img src=x onerror=alert(1)>";

async function at(url) {
  const page = await newPage({ viewport: { width: 340, height: 700 } });
  await page.goto(url);
  return {
    page,
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    sees: (text) => page.getByText(text).first().waitFor(),
  };
}

test("a buyer is declined at a subscription's checkout, pays with a code, and is back at the shop", async () => {
  const { sim, stripe, shop } = await billing();
  await stripe.promotionCodes.create({
    promotion: { type: "coupon", coupon: (await stripe.coupons.create({ percent_off: 50 })).id },
    code: "HALF",
  });
  const price_data = {
    currency: "usd",
    unit_amount: 900,
    recurring: { interval: "week" },
    product_data: { name: MARKUP },
  };
  const { url } = await stripe.checkout.sessions.create({
    mode: "subscription",
    line_items: [{ price_data, quantity: 2 }],
    allow_promotion_codes: true,
    success_url: shop.url,
  });
  const { page, press, sees } = await at(url);
  await sees(`2 × ${MARKUP}`);
  await sees("$18.00 every week.");
  expect(await overflowsSideways(page)).toBe(false);
  await page.getByLabel("Card").selectOption("4000000000009995");
  await press("Pay");
  await sees("Your card has insufficient funds.");
  await page.getByLabel("Email").fill("ann@example.com");
  await page.getByLabel("Promotion code").fill("half");
  await press("Pay");
  await page.waitForURL(shop.url);
  const [{ id, email }] = (await sim.subscriptions.list()).data;
  expect([email, (await sim.subscriptions.get(id)).invoices[0].amount, page.problems]).toEqual([
    "ann@example.com",
    900,
    [],
  ]);
});

test("in the portal a buyer changes plan, cancels, resumes, changes card and pays what is owed", async () => {
  const { sim, stripe, subscribe, statusOf } = await billing();
  const subscription = await subscribe();
  const { page, press, sees } = await at(
    (await stripe.billingPortal.sessions.create({ customer: subscription.customer })).url,
  );
  await page.getByLabel("Plan").selectOption("price_firm");
  await press("Change plan");
  await sees("$200.00 every month. It renews on 1 May 2030.");
  await press("Cancel subscription");
  await sees("It will be canceled on 1 May 2030.");
  await press("Resume subscription");
  await page.getByLabel("Card").selectOption("4000000000000002");
  await press("Change card");
  await sees("Your card was declined.");
  await page.getByLabel("Card").selectOption("4000000000000341");
  await press("Change card");
  await sees("The card ending in 0341.");
  expect(await overflowsSideways(page)).toBe(false);

  await sim.subscriptions.renew(subscription.id);
  await page.reload();
  await sees("It is past due.");
  await page.getByRole("link", { name: "1 May 2030" }).click();
  await sees("Remaining time on Firm");
  await press("Pay");
  await sees("This invoice is paid.");
  expect([await statusOf(subscription), page.problems]).toEqual(["active", []]);
});

test("a portal's flow shows only its change with the price, and then leaves", async () => {
  const { sim, stripe, shop, subscribe } = await billing({ portal: { proration_behavior: "always_invoice" } });
  const { id, customer, items } = await subscribe();
  await sim.clock.advance("15d");
  const flow_data = {
    type: "subscription_update_confirm",
    subscription_update_confirm: { subscription: id, items: [{ id: items.data[0].id, price: "price_firm" }] },
    after_completion: { type: "redirect", redirect: { return_url: shop.url } },
  };
  const { page, press } = await at((await stripe.billingPortal.sessions.create({ customer, flow_data })).url);
  expect([await page.getByRole("button").allInnerTexts(), await page.getByRole("row").last().innerText()]).toEqual([
    ["Confirm"],
    "Amount due\t$50.00",
  ]);
  await press("Confirm");
  await page.waitForURL(shop.url);
  expect((await sim.subscriptions.get(id)).invoices[0]).toMatchObject({ amount: 5000, status: "paid" });
});

test("the dashboard draws a subscription's periods and events, and its buttons move it", async () => {
  const { sim } = await billing();
  const page = await open(sim);
  const card = page.part("Subscriptions");
  const bars = card.getByRole("list", { name: "Invoices" }).getByRole("listitem");
  await page.press("Subscribe");
  await page.press("Next renewal");
  await countOf(bars).toBe(2);
  await page.press("Fail next renewal");
  await textOf(card).toContain("that will fail");
  await page.press("Next renewal");
  await textOf(card).toContain("past due");
  expect(await bars.allInnerTexts()).toEqual(["$100.00 paid", "$100.00 paid", "$100.00 open, try 1 failed"]);
  const lefts = await bars.evaluateAll((all) => all.map((bar) => Math.round(Number.parseFloat(bar.style.left))));
  expect(lefts).toEqual([0, 33, 67]);
  await card.getByRole("button", { name: /^2030-06-01: .*invoice.payment_failed/ }).click();
  await textOf(page.locator("main .card").first()).toContain("charge.failed");
  await page.press("Cancel now");
  await textOf(card).toContain("ended on 2030-06-01");
  expect(page.problems).toEqual([]);
});
