// A double click acts once.

import { describe, expect, test } from "vitest";
import { open, textOf } from "../support/dashboard.js";
import { payAndDeliver, withShop } from "../support/servers.js";

/** Two clicks that the browser dates `gapMs` apart. The second comes once the page has taken in the first. */
async function doubleClick(page, button, gapMs, hasActed) {
  await button.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await button.boundingBox();
  const devtools = await page.context().newCDPSession(page);
  const first = Date.now();
  const clickAt = async (ms) => {
    const click = { x: x + width / 2, y: y + height / 2, button: "left", clickCount: 1, timestamp: ms / 1000 };
    for (const type of ["mousePressed", "mouseReleased"])
      await devtools.send("Input.dispatchMouseEvent", { type, ...click });
  };
  await clickAt(first);
  await hasActed();
  const calls = [];
  page.on("request", (request) => request.method() !== "GET" && calls.push(request.url()));
  await clickAt(first + gapMs);
  // A call that the click had made would be seen before this one.
  await page.evaluate("fetch('control/health').then(() => {})");
  expect(calls).toEqual([]);
}

describe.each([100, 250, 400])("a second click after %d ms", (gap) => {
  test("makes no second payment", async () => {
    const { sim } = await withShop();
    const page = await open(sim);
    await page.getByLabel("Amount").fill("75000");
    await doubleClick(page, page.button("Make payment"), gap, () => textOf(page.part("Ladder")).toContain("delivered"));
    expect((await sim.payments.list()).data).toMatchObject([{ amount: 75_000 }]);
  });

  test("doesn't pay the row that slides under it", async () => {
    const { sim } = await withShop();
    for (const external_id of ["older", "newer"]) await sim.payments.create({ external_id });
    const page = await open(sim);
    await doubleClick(page, page.button("Pay").first(), gap, () =>
      textOf(page.part("Payments")).not.toContain("newer"),
    );
    expect((await sim.payments.list({ status: "pending" })).data).toMatchObject([{ external_id: "older" }]);
  });

  test("doesn't enable, rotate or remove again", async () => {
    const { sim } = await withShop();
    await sim.endpoints.add({ name: "ledger" });
    const page = await open(sim);
    const [endpoints, shop] = [page.part("Endpoints"), page.getByRole("listitem", { name: "shop" })];
    await doubleClick(page, page.button("Disable", shop), gap, () => textOf(shop).toContain("disabled"));
    await page.press("Secret", shop);
    await textOf(shop).toContain("whsec_");
    await doubleClick(page, page.button("Rotate"), gap, () => textOf(shop).toContain("also signs"));
    for (const remove of await page.button("Remove").all()) await remove.click();
    await doubleClick(page, page.button("Remove for good", shop), gap, () => textOf(endpoints).toContain("1 of 5"));
    expect((await sim.endpoints.list()).data).toMatchObject([{ name: "ledger" }]);
  });

  test("doesn't move the clock or resend again", async () => {
    const { sim, shop } = await withShop(500);
    await payAndDeliver(sim);
    const page = await open(sim);
    await doubleClick(page, page.button("Next attempt"), gap, () => textOf(page.locator("tbody")).toContain("2 of 7"));
    await page.getByRole("button", { name: /^Attempts of/ }).click();
    await doubleClick(page, page.button("Resend"), gap, () => textOf(page.locator(".attempts")).toContain("resend"));
    expect(shop.requests).toHaveLength(3);
  });
});

test("Enter that is pressed twice, or held, submits once", async () => {
  const { sim } = await withShop();
  const page = await open(sim);
  await page.getByLabel("Amount").focus();
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 1000);
  await page.keyboard.press("Enter");
  await expect.poll(async () => (await sim.payments.list()).data).toHaveLength(1);
  await page.keyboard.down("Enter");
  await page.clock.resume();
  await page.locator("button.primary[aria-disabled=true]").waitFor({ state: "detached" });
  await page.keyboard.down("Enter");
  await page.evaluate("fetch('control/health').then(() => {})");
  expect((await sim.payments.list()).data).toHaveLength(1);
});

test("a rotation inside a grace is warned of first", async () => {
  const { sim } = await withShop();
  const { secret } = await sim.endpoints.rotate("shop");
  const page = await open(sim);
  await page.press("Secret");
  await page.press("Rotate");
  await textOf(page.getByRole("alert")).toContain("stops at once");
  expect((await sim.endpoints.secret("shop")).secret).toBe(secret);
  await page.press("Rotate anyway");
  await expect.poll(async () => (await sim.endpoints.secret("shop")).secret).not.toBe(secret);
});
