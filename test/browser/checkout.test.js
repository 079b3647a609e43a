import { expect, test } from "vitest";
import { newPage, overflowsSideways } from "../support/browser.js";
import { exampleShop, paymentApi } from "../support/payment-api.js";
import { closedPortUrl, deliveryOf, http, simulator } from "../support/servers.js";

const PHONE = { viewport: { width: 340, height: 700 } };

test.each([
  ["no fault", 1],
  ["lost_ack", 2],
])("a buyer without JavaScript pays the example shop under %s, and gets one shipment", async (fault, attempts) => {
  const sim = await simulator();
  const shopUrl = await exampleShop(sim.url, "s3cret");
  await sim.endpoints.add({ name: "shop", url: `${shopUrl}/webhook`, secret: "s3cret" });
  if (fault === "lost_ack") await sim.faults.add("shop", { kind: fault, times: 1 });

  const page = await newPage({ ...PHONE, javaScriptEnabled: false });
  await page.goto(shopUrl);
  await page.getByRole("button", { name: "Buy" }).click();
  await page.getByLabel("BCA Virtual Account").check();
  await page.getByRole("button", { name: "Pay" }).click();
  expect(await page.getByRole("alert").textContent()).toBe("Needed to pay by BCA Virtual Account.");
  await page.getByLabel("Name").fill("Dewi");
  await page.getByRole("button", { name: "Pay" }).click();
  await page.waitForURL(/\/orders\/order-.*\?id=payreq_.*&status=succeeded$/);

  await sim.clock.drain();
  await page.getByRole("heading", { name: "Paid, and on its way" }).waitFor();
  const { external_id, attempt_count, body } = await deliveryOf(sim);
  expect([attempt_count, JSON.parse(body).data.customer]).toEqual([attempts, { name: "Dewi" }]);
  expect((await http("GET", `${shopUrl}/shipments?external_id=${external_id}`)).text).toBe("1");
});

test("the merchant's text stays text, and fits a phone", async () => {
  const markup = `"><img src=x onerror=alert(1)>${"W".repeat(30)}`;
  const { checkout_url } = await paymentApi(await simulator()).create({
    description: markup,
    external_id: markup,
    customer: { name: markup },
    order_items: [{ name: markup, price: 25_000, quantity: 2 }],
  });
  const page = await newPage(PHONE);
  await page.goto(checkout_url);
  expect(await page.getByRole("heading").textContent()).toBe("Rp50.000");
  expect([
    await page.getByText(markup).count(),
    await page.getByLabel("Name").inputValue(),
    await page.locator("img").count(),
  ]).toEqual([3, markup, 0]);
  expect([await overflowsSideways(page), page.problems]).toEqual([false, []]);
});

async function atCheckout() {
  const sim = await simulator();
  const shopUrl = await exampleShop(sim.url, "s3cret");
  await sim.endpoints.add({ name: "shop", url: `${shopUrl}/webhook`, secret: "s3cret" });
  const page = await newPage(PHONE);
  await page.goto(shopUrl);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  await press("Buy");
  const sees = (name) => page.getByRole("heading", { name }).waitFor();
  const transaction = async () => (await paymentApi(sim).get("/transactions")).data[0];
  return { sim, shopUrl, page, press, sees, transaction };
}

test("a buyer pays by card, waits for a late webhook, and is refunded", async () => {
  const { sim, page, press, sees } = await atCheckout();
  await sim.endpoints.disable("shop");
  await page.getByLabel("Credit Card").check();
  await press("Pay");
  await sees("Waiting for your payment");
  await sim.endpoints.enable("shop");
  await sees("Paid, and on its way");
  await press("Refund");
  await sees("Refunded");
  expect((await sim.refunds.list()).data).toMatchObject([{ amount: 150_000 }]);
});

test("PayLater asks for an address", async () => {
  const { page, press, sees, transaction } = await atCheckout();
  await page.getByLabel("Kredivo").check();
  await press("Pay");
  await page.getByText("Needed to pay by Kredivo.").first().waitFor();
  const address = { line: "Jl. Braga 1", city: "Bandung", postal_code: "40111" };
  for (const [name, value] of Object.entries(address)) await page.locator(`[name=${name}]`).fill(value);
  await press("Pay");
  await sees("Paid, and on its way");
  expect(await transaction()).toMatchObject({ payment_method: "kredivo", customer: { address } });
});

test.each([
  ["Fail", "The payment failed"],
  ["Expire", "The payment has expired"],
])("%s keeps the method and the name, and the shop says so", async (button, heading) => {
  const { page, press, sees, transaction } = await atCheckout();
  await page.getByLabel("BCA Virtual Account").check();
  await page.getByLabel("Name").fill("Dewi");
  await press(button);
  await sees(heading);
  expect(await transaction()).toMatchObject({ payment_method: "va_bca", customer: { name: "Dewi" } });
});

test.each(["", " "])("a prefilled name that is changed to %j is asked for again", async (name) => {
  const api = paymentApi(await simulator());
  const { id, checkout_url } = await api.create({ payment_methods: ["va_bca"], customer: { name: "Dewi" } });
  const page = await newPage(PHONE);
  await page.goto(checkout_url);
  await page.getByLabel("Name").fill(name);
  await page.locator("form").evaluate((form) => Object.assign(form, { noValidate: true }));
  await page.getByRole("button", { name: "Pay" }).click();
  await page.getByText("Needed to pay by BCA Virtual Account.").waitFor();
  expect((await api.get(`/transactions/${id}`)).status).toBe("pending");
});

test("the example shop explains a simulator that is down or has a token, and an order that it doesn't know", async () => {
  const [down, locked] = [new URL(await closedPortUrl()).origin, (await simulator({ token: "t0ken" })).url];
  const page = await newPage(PHONE);
  for (const [url, words] of [
    [down, "can't be reached"],
    [locked, "refused the shop's key"],
  ]) {
    await page.goto(await exampleShop(url, "s3cret"));
    await page.getByRole("button", { name: "Buy" }).click();
    await page.getByText(words).waitFor();
  }
  await page.goto(new URL("/orders/order-1", page.url()).href);
  expect(await page.locator("body").innerText()).toContain("no such page or order");
});
