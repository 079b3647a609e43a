// The dashboard can be read at any width, and used with a keyboard alone.

import { expect, test } from "vitest";
import { overflowsSideways } from "../support/browser.js";
import { countOf, open, textOf } from "../support/dashboard.js";
import { handler, payAndDeliver, simulator, withShop } from "../support/servers.js";

const overprinted = (page) =>
  page.locator(".tick, .track .mark, .track .mark small").evaluateAll((nodes) => {
    const boxes = nodes.map((node) => ({
      text: node.ariaLabel ?? node.textContent,
      ...node.getBoundingClientRect().toJSON(),
    }));
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return boxes.flatMap((a, index) => boxes.slice(0, index).flatMap((b) => (meet(a, b) ? [[a.text, b.text]] : [])));
  });

test.each([375, 1280])("at %d px nothing overprints, and order ids are whole", async (width) => {
  const [sim, failing] = [await simulator(), await handler(500)];
  for (const name of ["shop", "ledger", "mailer", "analytics", "warehouse"])
    await sim.endpoints.add({ name, url: failing.url });
  await sim.faults.add("ledger", { kind: "delay", by: "3m" });
  await sim.faults.add("mailer", { kind: "refuse" });
  await sim.faults.add("analytics", { kind: "duplicate", copies: 3 });
  await sim.pay({ external_id: "INV-2026-12-26-000123" });
  await sim.clock.advance("10h");
  const page = await open(sim, { viewport: { width, height: 800 } });
  await countOf(page.locator(".mark small")).toBeGreaterThan(10);
  expect(await overprinted(page)).toEqual([]);
  const isCut = (node) => [node, node.parentElement].some((each) => each.scrollWidth > each.clientWidth);
  expect(await page.button("INV-2026-12-26-000123").first().evaluate(isCut)).toBe(false);
  expect(await overflowsSideways(page)).toBe(false);
});

test("a long error page leaves the request in sight", async () => {
  const { sim } = await withShop((_, response) => void response.writeHead(500).end("x\n".repeat(2000)));
  await payAndDeliver(sim);
  const page = await open(sim, { viewport: { width: 1280, height: 800 } });
  await page.getByRole("button", { name: /attempt 1 of 7/ }).click();
  expect((await page.part("Request").boundingBox()).y).toBeLessThan(700);
});

const focusedPart = (page) => expect.poll(() => page.evaluate("document.activeElement.closest('.card')?.ariaLabel"));

async function tabTo(page, name) {
  const focusedName = () => page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent");
  for (let tabs = 0; !name.test(await focusedName()); tabs++) {
    if (tabs > 80) throw new Error(`Tab never reaches ${name}.`);
    await page.keyboard.press("Tab");
  }
}

test("the keyboard keeps its place when its control goes away", async () => {
  const { sim, shop } = await withShop(500);
  for (const name of "abc") await sim.endpoints.add({ name });
  await sim.pay();
  await sim.clock.drain();
  await sim.payments.create();
  shop.answer = 200;
  const page = await open(sim, {}, "?status=exhausted");
  await page.locator("tbody").waitFor();

  await tabTo(page, /^Attempts of/);
  expect(await page.part("Ladder").innerText()).toContain("Following the log");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor();
  await tabTo(page, /^Resend$/);
  await page.keyboard.press("Enter");
  await countOf(page.locator("tbody tr")).toBe(0);
  await page.keyboard.press("Escape");
  await focusedPart(page).toBe("Deliveries");

  await tabTo(page, /^Add endpoint$/);
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.type("fifth\n");
  await textOf(page.part("Endpoints")).toContain("5 of 5 used");
  await focusedPart(page).toBe("Endpoints");

  await tabTo(page, /^Pay$/);
  await page.keyboard.press("Enter");
  await countOf(page.button("Pay")).toBe(0);
  await focusedPart(page).toBe("Payments");
});
