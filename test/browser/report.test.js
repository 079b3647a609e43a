import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { newPage, overflowsSideways } from "../support/browser.js";
import { pacedShop, plainApp, project } from "../support/projects.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const SECRET = "whsec_of_the_report";

async function reportOf({ cwd, read }, running) {
  const { code, stdout } = await running.ended;
  const page = await newPage({ viewport: { width: 375, height: 700 } });
  const url = pathToFileURL(join(cwd, "report.html")).href;
  page.on("request", (request) => request.url() === url || page.problems.push(request.url()));
  await page.goto(url);
  const lines = await page.locator(".moment > span").allInnerTexts();
  return { page, code, stdout, html: read("report.html"), timeline: lines.map((line) => line.trim()) };
}

test("a failure's timeline has its requests, kill and effects in order, with the request a click away", async () => {
  const steps = [
    { restart: { env: { HOLD: 1 } } },
    { fault: { kind: "crash", when: "sent", after: "1s" } },
    { pay: { as: "a" } },
    "start",
    "drain",
    { expect: { effects: 1 } },
  ];
  const shop = project(plainApp({ env: { FAULT: "forgets" } }), { name: MARKUP, steps });
  const { page, code, timeline } = await reportOf(shop, shop.test("case.yaml", "--html", "report.html"));
  expect(code).toBe(1);
  expect(timeline.join("\n")).toMatch(
    /Sent payment.paid, attempt 1 of 7\nKilled, with SIGKILL\nAnswer to .*connection reset.*has started.*attempt 2 of 7\s+200.*Fulfilled twice.*The order was fulfilled twice/s,
  );
  await page.getByText("Sent payment.paid, attempt 2").click();
  expect(await page.getByRole("region", { name: "Request" }).innerText()).toContain("kasera-signature-v1: t=");
  expect(await page.getByRole("heading", { name: MARKUP }).count()).toBe(1);
  expect([await page.locator("img").count(), await overflowsSideways(page), page.problems]).toEqual([0, false, []]);
});

test("what the application prints stays text, and its secrets are masked", async () => {
  const app = plainApp({ secret: SECRET, env: { FAULT: "dies", MAIL_PASSWORD: "hunter2hunter2" } });
  const start = `echo '${MARKUP}' $MAIL_PASSWORD; echo redis://:hunter2@db/0 Basic aHVudGVyMmh1bnRlcjI6; ${app.start}`;
  const shop = project({ ...app, start }, { steps: ["restart", { pay: { outcome: "failed" } }, "drain"] });
  const { page, html, timeline } = await reportOf(shop, shop.test("case.yaml", "--html", "report.html"));
  expect(timeline).toContainEqual(expect.stringContaining(`Printed: ${MARKUP} ***`));
  expect(html).toContain("no such thing, with ***");
  expect(html).not.toMatch(new RegExp(`${SECRET}|hunter2|aHVudGVy`));
  expect([await page.locator("img").count(), page.problems]).toEqual([0, []]);
});

test("a check's late count joins its own timeline, and what wasn't tried is said", async () => {
  const shop = project(plainApp());
  const only = ["--only", "wrong-amount,duplicate,dependency-down"];
  const { page } = await reportOf(shop, shop.test(...only, "--html", "report.html"));
  const textIn = (name) => page.getByRole("region", { name, exact: true }).innerText();
  expect(await textIn("wrong-amount")).toMatch(/Sent 2500 paid for an order of 5000\s+200\s*The harm.*Fulfilled once/s);
  expect(await textIn("Not tried")).toContain("dependency-down. Add app.database, or app.break and app.repair.");
  await page.getByText("repeats and races").click();
  expect(await textIn("Passed")).toMatch(/pass\s+duplicate/);
});

test("the page opens with what was tested and a list of causes, the costliest first", async () => {
  const shop = project(pacedShop("ships-again takes-unsigned"));
  const { page } = await reportOf(shop, shop.test("--html", "report.html"));
  const summary = page.getByRole("region", { name: "Summary" });
  expect(await summary.innerText()).toMatch(
    /Application\s+hookladder-.*server\.js.*Gateway\s+Kasera Pay\s+Date\s+\d{4}-/s,
  );
  expect(await summary.getByRole("link").allInnerTexts()).toEqual(["unsigned", "duplicate"]);
  await summary.getByRole("link", { name: "duplicate" }).click();
  expect(await page.locator(":target").innerText()).toMatch(/Also\s+concurrent-duplicate, .*the scenario "Copies/s);
  const forgery = page.locator(".is-harmful", { hasText: "Sent no signature" });
  expect(await forgery.locator("summary .status").getAttribute("class")).toBe("status exhausted");
  expect(await overflowsSideways(page)).toBe(false);
});

test("long runs of requests are folded, and each copy is called one", async () => {
  const shop = project(pacedShop("ships-again"));
  const { page, html } = await reportOf(shop, shop.test("--only", "concurrent-duplicate", "--html", "report.html"));
  expect(html.match(/Sent copy 7 of 10/g)).toHaveLength(6);
  const shown = await page.locator(".timeline > li").allInnerTexts();
  expect(shown.length).toBeLessThan(16);
  expect(shown.join("\n")).toMatch(/The harm: .*fulfilled 10 times.*\d\d requests about \d orders/s);
});

test("a search's failure has the timeline of its shrunk schedule", async () => {
  const shop = project(plainApp({ env: { FAULT: "forgets" } }));
  const running = shop.explore("--seed", "1", "--runs", "30", "--bail", "--html", "report.html");
  const { page, timeline, stdout } = await reportOf(shop, running);
  expect(timeline).toContainEqual(expect.stringContaining("Fulfilled twice"));
  expect(stdout).toContain(await page.locator(".finding > p").innerText());
});

test("a run that can't start leaves a page that says why", async () => {
  const shop = project(plainApp({ start: "echo no database; exit 7" }));
  const { page, code } = await reportOf(shop, shop.test("--html", "report.html"));
  expect([code, await page.locator("body").innerText()]).toEqual([
    3,
    expect.stringMatching(/exit code 7.*no database/s),
  ]);
});
