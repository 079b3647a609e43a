import { expect, test } from "vitest";
import { newPage, overflowsSideways } from "../support/browser.js";
import { exampleShop, paymentApi } from "../support/payment-api.js";
import { deliveryOf, http, simulator } from "../support/servers.js";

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
  await page.reload();
  expect(await page.getByRole("heading").textContent()).toBe("Paid, and on its way");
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
