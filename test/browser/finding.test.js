// What is typed into the dashboard means what it seems to, and what is looked for is found and can be read.

import { expect, test } from "vitest";
import { countOf, labelsOf, open, textOf } from "../support/dashboard.js";
import { gatewayWithShop, HANG, payAndDeliver, simulator, withShop } from "../support/servers.js";

const PHONE = { viewport: { width: 320, height: 700 } };

test("under Stripe, amounts are typed in dollars and cents", async () => {
  const sim = await simulator({ gateway: "stripe" });
  const page = await open(sim);
  const amounts = async () => (await sim.payments.list()).data.map(({ amount }) => amount);
  const pay = (text) =>
    page
      .getByLabel("Amount")
      .fill(text)
      .then(() => page.press("Make payment"));
  await pay("Rp150.000");
  await textOf(page.getByRole("alert")).toBe('Amount: "Rp150.000" is not an amount in USD; write it as 25.00');
  await pay("$1,250.5");
  await expect.poll(amounts).toEqual([125_050]);
  await page.getByText("Refund a part").click();
  await page.getByLabel("Part to refund").fill("25.00");
  await page.press("Refund this");
  await expect.poll(async () => (await sim.refunds.list()).data[0]?.amount).toBe(2500);
});

test("the ladder shows a card's failed capture, and not tomorrow's settlement", async () => {
  const { sim } = await gatewayWithShop("midtrans", "SB-Mid-server-x", { answer: 500 });
  await sim.pay({ method: "credit_card" });
  const page = await open(sim);
  await countOf(page.locator("button.mark.exhausted")).toBe(1);
  expect(await page.part("Ladder").getByRole("heading").textContent()).toBe("capture");
});

test.each(["two words", "tökén"])("the token %s gets a message of ours", async (token) => {
  const page = await open(await simulator({ token: "right-token" }));
  await page.getByLabel("Token").fill(token);
  await page.press("Open");
  await textOf(page.getByRole("alert")).toContain("no space or accent");
});

test("the log finds a payment by the end that it shows, and says when an order is in the other mode", async () => {
  const { sim } = await withShop();
  const { payment_id } = await sim.pay();
  await sim.pay();
  await sim.pay({ mode: "live", external_id: "real-order" });
  const page = await open(sim);
  const search = (text) =>
    page
      .getByLabel("Event or order id")
      .fill(text)
      .then(() => page.keyboard.press("Enter"));
  await search(`…${payment_id.slice(-8)}`);
  await countOf(page.locator("tbody tr")).toBe(1);
  await search("real-order");
  await textOf(page.part("Deliveries")).toContain("That is in live mode.");
  await page.press("Show it");
  await textOf(page.locator("tbody")).toContain("real-order");
});

test("Enter on an order takes the focus to its ladder", async () => {
  const { sim } = await withShop();
  await payAndDeliver(sim, { external_id: "first" });
  const page = await open(sim);
  await page.button("first").press("Enter");
  await expect.poll(() => labelsOf(page.locator(":focus"))).toEqual(["Ladder"]);
});

test("a resend that ends late leaves another delivery's drawer as it is", async () => {
  const { sim, shop } = await withShop(500);
  for (const external_id of ["first", "second"]) await payAndDeliver(sim, { external_id });
  await sim.clock.advance("1m");
  shop.answer = HANG;
  const page = await open(sim);
  await page.getByRole("button", { name: /^Attempts of dlv_1/ }).click();
  await page.press("Resend");
  const hanging = await shop.received(5);
  await page.press("Close");
  await page.getByRole("button", { name: /^Attempts of dlv_2/ }).click();
  await page.locator(".attempts button").first().click();
  await Promise.all([page.waitForResponse(/resend$/), hanging.reply(200)]);
  await textOf(page.locator("tbody")).toContain("delivered");
  expect(await page.locator(".attempts button").first().getAttribute("aria-current")).toBe("true");
});

/** The texts that lie over another, or are cut by what is round them. */
const unreadableIn = (locator) =>
  locator.evaluateAll((nodes) => {
    const boxes = nodes.map((node) => node.getBoundingClientRect());
    const meet = (a, b) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const isCut = (node, box) => {
      const frame = node.closest("table") ? node.closest(".card") : node.parentElement;
      return getComputedStyle(frame).overflow === "hidden" && box.right > frame.getBoundingClientRect().right;
    };
    return nodes
      .filter((node, at) => isCut(node, boxes[at]) || boxes.some((box) => meet(box, boxes[at])))
      .map((node) => node.textContent);
  });

test.each([PHONE, undefined])(
  "after a hold and a short fault, every label and column can be read, at %j",
  async (size) => {
    const { sim } = await withShop(500);
    await sim.faults.add("shop", { kind: "refuse", for: "30s" });
    await payAndDeliver(sim, { external_id: "order-2026-12-0001" });
    await sim.clock.advance("7m");
    for (const span of ["1h", "3d"]) {
      await sim.endpoints.disable("shop");
      await sim.clock.advance(span);
      await sim.endpoints.enable("shop");
      await sim.clock.advance("1m");
    }
    await sim.clock.drain();
    const page = await open(sim, size);
    await page.getByText("fault: refuse").waitFor();
    expect(
      await unreadableIn(page.locator(".track .span small, .track .mark small, .tick, th:visible, td:visible")),
    ).toEqual([]);
  },
);
