import { expect, onTestFinished, test } from "vitest";
import { newPage, overflowsSideways } from "../support/browser.js";
import { inProject, MAIN, startListening } from "../support/processes.js";
import { simulator } from "../support/servers.js";

const SECRET = "SB-Mid-server-example";

async function atCheckout(gateway) {
  const sim = await simulator({ gateway });
  const env = {
    PORT: "0",
    HOOKLADDER_URL: sim.url,
    STRIPE_SECRET_KEY: "sk_test_x",
    STRIPE_WEBHOOK_SECRET: SECRET,
    MIDTRANS_SERVER_KEY: SECRET,
    XENDIT_SECRET_KEY: "xnd_development_x",
    XENDIT_CALLBACK_TOKEN: SECRET,
  };
  await sim.endpoints.add({ name: "shop", secret: SECRET });
  const shop = await startListening([MAIN, "exec", "--", "node", inProject(`examples/${gateway}/shop.js`)], { env });
  const { url } = shop;
  onTestFinished(() => shop.stop("SIGTERM"));
  await sim.endpoints.update("shop", { url: `${url}/webhook` });
  const page = await newPage({ viewport: { width: 340, height: 700 } });
  await page.goto(url);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  await press("Buy");
  const types = async () => (await sim.deliveries.list()).data.map(({ event_type }) => event_type).reverse();
  return { sim, page, press, types };
}

test.each([
  ["stripe", "$25.00", /\/orders\/order-[\w-]+$/],
  ["midtrans", "Rp150.000", /\?order_id=order-[\w-]+&status_code=200&transaction_status=settlement$/],
  ["xendit", "Rp150.000", /\/orders\/order-[\w-]+$/],
])("a buyer at %s fails, pays and is back at the shop", async (gateway, amount, back) => {
  const { page, press } = await atCheckout(gateway);
  expect([await page.getByRole("heading").textContent(), await overflowsSideways(page)]).toEqual([amount, false]);
  await press("Fail");
  await page.getByText("You can try again").waitFor();
  await press("Pay");
  await page.getByRole("heading", { name: "Paid, and on its way" }).waitFor();
  expect([page.url(), page.problems]).toEqual([expect.stringMatching(back), []]);
});

test.each([
  ["stripe", "checkout.session.expired"],
  ["midtrans", "expire"],
  ["xendit", "invoice.expired"],
])("a payment at %s expires", async (gateway, type) => {
  const { page, press, types } = await atCheckout(gateway);
  await press("Expire");
  await page.getByRole("heading", { name: "The payment has expired" }).waitFor();
  expect(await types()).toEqual([type]);
  await page.getByRole("link", { name: "Back to the shop" }).click();
  expect(await page.locator("meta[name=viewport]").getAttribute("content")).toBe("width=device-width");
  await page.goto(`${page.url()}orders/none`);
  expect(await page.getByRole("heading").textContent()).toBe("There is no such order");
});

test.each([
  ["stripe", "The payment failed"],
  ["midtrans", "The payment failed"],
  ["xendit", "Waiting for the payment"],
])(
  "a buyer at %s whose try has failed goes back to the shop, and the order expires in the end",
  async (gateway, name) => {
    const { sim, page, press } = await atCheckout(gateway);
    await press("Fail");
    await page.getByRole("link", { name: "Back to the shop" }).click();
    await page.getByRole("heading", { name }).waitFor();
    await sim.clock.advance("1d");
    await page.goto(page.url());
    await page.getByRole("heading", { name: "The payment has expired" }).waitFor();
  },
);

test.each(["stripe", "midtrans", "xendit"])("the shop at %s shows a refund", async (gateway) => {
  const { sim, page, press } = await atCheckout(gateway);
  await press("Pay");
  await page.getByRole("heading", { name: "Paid, and on its way" }).waitFor();
  await sim.refunds.create({ payment_id: (await sim.payments.list()).data[0].id });
  await sim.clock.drain();
  await page.reload();
  expect(await page.getByRole("heading").textContent()).toBe("Refunded");
});

test.each([
  ["stripe", ["payment_intent.processing", "checkout.session.completed"]],
  ["midtrans", ["pending"]],
])("a buyer at %s leaves the payment for later", async (gateway, told) => {
  const { sim, page, press, types } = await atCheckout(gateway);
  await press("Pay later");
  await page.getByRole("heading", { name: "Waiting for the payment" }).waitFor();
  expect(await types()).toEqual(told);
  await sim.payments.settle((await sim.payments.list()).data[0].id);
  await page.getByRole("heading", { name: "Paid, and on its way" }).waitFor();
});
