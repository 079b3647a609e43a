// The dashboard shows what is so.

import { expect, test } from "vitest";
import { countOf, labelsOf, open, textOf } from "../support/dashboard.js";
import { paymentApi } from "../support/payment-api.js";
import { gatewayWithShop, HANG, payAndDeliver, simulator, withShop } from "../support/servers.js";

const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

test("the log follows while a row has the focus", async () => {
  const { sim } = await withShop(500);
  await payAndDeliver(sim, { external_id: "first" });
  const page = await open(sim);
  const log = page.part("Deliveries");
  await page.getByRole("button", { name: /^Attempts of/ }).press("Enter");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.press("Escape");
  await sim.pay({ external_id: "second" });
  await sim.clock.drain();
  await textOf(page.locator("tbody")).toMatch(/^exhausted.*second.*exhausted.*first/s);
  await sim.reset();
  await textOf(log).toContain("Each event gets a row here");
});

test("Back empties the search, and the same search works again", async () => {
  const { sim } = await withShop();
  for (const external_id of ["one", "two"]) await payAndDeliver(sim, { external_id });
  const page = await open(sim);
  const [box, rows] = [page.getByLabel("Event or order id"), page.locator("tbody tr")];
  for (const id of ["one", "one", "dlv_2"]) {
    await box.pressSequentially(id);
    await box.press("Enter");
    await countOf(rows).toBe(1);
    await page.goBack();
    await countOf(rows).toBe(2);
    expect(await box.inputValue()).toBe("");
  }
});

test("a resend at the moment of the last failure hides no failure", async () => {
  const { sim, shop } = await withShop(500);
  const { id } = await payAndDeliver(sim);
  await sim.clock.drain();
  shop.answer = 200;
  await sim.deliveries.resend(id);
  const page = await open(sim);
  await countOf(page.locator("button.mark.exhausted")).toBe(7);
  expect(await labelsOf(page.locator("button.mark.delivered"))).toEqual(["shop, resend, +33h06m: 200"]);
});

test("the clock is the server's, also while a drain waits for a handler", async () => {
  const { sim, shop } = await withShop(HANG, { deadline: "5m" });
  await sim.pay();
  await shop.received(1);
  await sim.clock.setSpeed(3600);
  const page = await open(sim);
  await page.press("Drain");
  await page.locator("button[aria-busy=true]").waitFor();
  // A page that reckoned the time itself would now be a day ahead.
  await page.clock.install();
  await page.clock.fastForward(2500);
  const shown = async () => Date.parse(`${(await page.locator("time").innerText()).slice(0, 19)}+07:00`);
  await expect
    .poll(async () => Math.floor(Date.parse((await sim.clock.get()).now) / 1000) * 1000 - (await shown()))
    .toBe(0);
});

test("Resend all sends what it counted, and says how that went", async () => {
  const { sim, shop } = await withShop(500);
  await sim.endpoints.ping("shop");
  await sim.pay();
  await sim.clock.drain();
  const page = await open(sim);
  await page.press("Resend all");
  await textOf(page.getByRole("status")).toContain("Resent 1 delivery. 0 acknowledged, 1 failed.");
  expect(shop.requests).toHaveLength(9);
});

test("the secret follows a rotation from elsewhere, and isn't copied from a server that is down", async () => {
  const { sim } = await withShop();
  await sim.endpoints.rotate("shop");
  const page = await open(sim, CLIPBOARD);
  await page.press("Secret");
  await textOf(page.part("Endpoints")).toContain("whsec_");
  const { secret } = await sim.endpoints.rotate("shop");
  await textOf(page.part("Endpoints")).toContain(secret);
  await page.press("Copy");
  await expect.poll(() => page.evaluate("navigator.clipboard.readText()")).toBe(secret);
  await sim.close();
  await page.press("Copy");
  await textOf(page.getByRole("status")).toContain("The connection to the simulator");
});

test("Newer goes back one page, also after a reload", async () => {
  const { sim } = await withShop();
  for (let order = 1; order <= 50; order++) await sim.pay({ external_id: `order-${order}.` });
  const page = await open(sim);
  const top = () => textOf(page.locator("tbody tr").first());
  for (const order of [50, 35, 20]) {
    await top().toContain(`order-${order}.`);
    await page.press("Older");
  }
  await top().toContain("order-5.");
  await page.reload();
  await page.press("Newer");
  await top().toContain("order-20.");
});

test("the success rate says what its window leaves out", async () => {
  const { sim } = await withShop(500);
  await sim.pay();
  await sim.clock.drain();
  const page = await open(sim, {}, "?window=1h");
  await textOf(page.part("Success rate")).toMatch(/created in the last hour of simulated time.*leaves out 1 older one/);
});

test.each(["event", "q"])("a link with a live event as its %s opens live mode", async (key) => {
  const sim = await simulator();
  const { event_id } = await sim.pay({ mode: "live" });
  const page = await open(sim, {}, `?${key}=${event_id}`);
  await textOf(page.part("Ladder")).toContain(event_id);
  expect(await page.getByRole("button", { pressed: true }).innerText()).toBe("Live");
  await page.press("Test");
  await textOf(page.part("Ladder")).toContain("No test events yet");
});

test("it shows an endpoint's choice of events, and a delay that outlasts its fault", async () => {
  const { sim } = await withShop();
  await sim.endpoints.update("shop", { events: ["payment.paid"] });
  await sim.faults.add("shop", { kind: "delay", by: "5m" });
  await payAndDeliver(sim);
  const page = await open(sim);
  await textOf(page.part("Endpoints")).toContain("Gets only payment.paid");
  await page.press("Clear");
  await textOf(page.getByRole("status")).toContain("keep their later time");
  for (const part of ["Ladder", "Deliveries"]) await textOf(page.part(part)).toContain("delayed, in 5m");
});

test("refunds are shown, and a pending one is resolved", async () => {
  const sim = await simulator();
  const { payment_id } = await sim.pay({ method: "card" });
  await sim.refunds.next("unresolved");
  await paymentApi(sim).call("POST", "/refunds", { transaction_id: payment_id, amount: 25_000 });
  const page = await open(sim);
  await textOf(page.part("Refunds")).toMatch(/Rp25\.000\s+pending/);
  await page.press("Let it fail");
  await textOf(page.part("Refunds")).toMatch(/Rp25\.000\s+failed/);
});

test.each([
  ["stripe", "Stripe", "$1,500.00", "checkout.session.completed", 4],
  ["midtrans", "Midtrans", "Rp150.000", "settlement", 2],
  ["xendit", "Xendit", "Rp150.000", "invoice.paid", 7],
])("%s reads right", async (gateway, title, amount, type, attempts) => {
  const secret = "a-secret-of-the-shop";
  const { sim } = await gatewayWithShop(gateway, secret, { answer: 500 });
  const { payment_id } = await sim.pay();
  await sim.clock.drain();
  await sim.payments.create();
  const page = await open(sim, {}, `?q=${payment_id}`);
  await textOf(page.getByRole("heading", { level: 1 })).toContain(title);
  await textOf(page.part("Payments").getByRole("listitem")).toContain(amount);
  const row = page.locator("tbody tr", { hasText: type });
  await textOf(row).toContain(`${attempts} of ${attempts}`);
  await row.getByRole("button", { name: /^Attempts of/ }).click();
  await page.part("Request").waitFor();
  expect(await page.part("Signed string").count()).toBe(gateway === "xendit" ? 0 : 1);
  expect(await page.locator("body").innerText()).not.toMatch(new RegExp(`kasera|${secret}`, "i"));
});
