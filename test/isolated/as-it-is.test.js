import { expect, test } from "vitest";
import { test as testApplication } from "../../src/index.ts";
import { unpassed } from "../support/auditing.js";
import { inProject } from "../support/processes.js";
import { project } from "../support/projects.js";

const shop = (WAY, { env, ...more } = {}) => ({
  start: `node "${inProject("test/apps/plain/as-it-is.js")}"`,
  env: { WAY, KEY: "${HOOKLADDER_API_KEY}", SECRET: "${HOOKLADDER_SECRET}", ...env },
  webhook: "/webhook",
  new_order: "POST /orders",
  probe: "GET /probe/${HOOKLADDER_EXTERNAL_ID}",
  effect_timeout: "2s",
  ...more,
});
const only = ["genuine", "unsigned", "duplicate", "not-paid", "event-order", "second-event"];
const tested = (app, more) => testApplication({ gateway: "stripe", app, only: ["genuine"], ...more });

async function reported(app, ...words) {
  const folder = project(app);
  const files = ["--junit", "junit.xml", "--html", "page.html", "--app-log", "app.log"];
  const { code, stdout, stderr } = await folder.test("--gateway", "stripe", "--only", "genuine", ...files, ...words)
    .ended;
  const [junit, html, log] = ["junit.xml", "page.html", "app.log"].map(folder.read);
  return { code, text: stdout + stderr, junit, html, log };
}

const BY_COOKIE = { new_order: ["POST /join", "POST /orders"], probe: "GET /mine" };

test.each([
  ["what its hook printed", "prints overtakes"],
  ["what its hook printed, beside a link", "prints links overtakes"],
  ["what its hook printed, where another order's reference is the same number", "prints counted-users"],
  ["a metadata value that differs from order to order", "metadata"],
  ["that value, where the reference is always the same", "metadata one-user"],
  ["the payment's id", ""],
  ["its buyer's cookie", "overtakes", BY_COOKIE],
  ["its buyer's cookie, beside a link", "links overtakes", BY_COOKIE],
])("an order is known by %s", async (_, way, more) => {
  expect(unpassed((await tested(shop(way, more), { only })).audit)).toEqual({});
  expect(unpassed((await tested(shop(`${way} doubles`, more), { only: ["duplicate"] })).audit)).toEqual({
    duplicate: "fail",
  });
});

test.each([
  [{ amount: 700, currency: "jpy" }, "pass"],
  [{ amount: "700.00" }, "pass"],
  [{ amount: null }, "pass"],
  [{ amount: 7 }, "fail"],
  [{ amount: 70_000, currency: "JPY" }, "fail"],
  [{ amount: 700, currency: "USD" }, "fail"],
])("a printed %j beside a payment of 700 yen is a %s", async (printed, verdict) => {
  const { audit } = await tested(shop("prints", { env: { PRINTS: JSON.stringify(printed) } }));
  expect(audit.checks).toMatchObject([
    { verdict, detail: expect.stringMatching(verdict === "fail" ? /for 700 JPY/ : /once/) },
  ]);
});

test("what wasn't simulated is in every report, counts as not tried, and fails --strict", async () => {
  const { ok, unsimulated, not_tried } = await tested(shop("taxes discounts"));
  const { count } = unsimulated[0];
  expect([ok, not_tried.length, count > 1]).toEqual([true, 2, true]);
  expect(unsimulated).toEqual([
    { call: "POST /v1/tax_rates", count },
    { call: "POST /v1/checkout/sessions", parameter: "discounts", count },
  ]);
  const { code, text, junit, html } = await reported(shop("taxes discounts"), "--strict");
  expect(code).toBe(1);
  for (const report of [text, junit, html])
    expect(report).toMatch(/POST \/v1\/tax_rates.*refused it.*discounts of POST/s);
});

test("a key of the application's own is taken, is in no report, and is warned of if it looks live", async () => {
  const KEY = "sk_live_fromTheDotEnvFile";
  const start = `KEY=$(echo sk_live_fromThe)DotEnvFile ${shop("").start}`;
  const live = await reported(shop("", { start }));
  expect([live.code, live.text]).toEqual([
    0,
    expect.stringContaining("Warning: The application called Stripe with a key that looks live"),
  ]);
  expect(JSON.stringify([live, await reported(shop("forgets", { start }))])).not.toContain(KEY);
  expect(await tested(shop("", { env: { KEY: "anything" } }))).toMatchObject({ ok: true, warnings: [] });
});

test("a finding shows what was logged for its own request, also after the answer, with secrets masked", async () => {
  const app = shop("throws tells", { env: { MAIL_PASSWORD: "hunter2hunter2" } });
  const [{ request, logged }] = (await tested(app)).audit.checks[0].findings;
  const { type, data } = JSON.parse(request.body);
  expect(logged).toEqual([`Got ${type} for ${data.object.id}`, "no such column, with *** and ***"]);
  const { text, junit } = await reported(app);
  expect(text + junit).not.toContain("hunter2");
  for (const report of [text, junit]) expect(report).toMatch(/Logged {2}Got checkout.*\n +no such column/);
});

test.each([
  [
    "forgets mails",
    /made no payment:\n {2}POST \/orders answered 200.*No request reached.*HOOKLADDER_CA_FILE.*The basket is empty.*refused: mail.example/s,
  ],
  ["misspells", /answered 500.*POST \/v1\/checkout\/sessions: 400 mode: "payments" is unknown/s],
])("when an order %s, the run says what it did call and log", async (way, message) => {
  expect(await reported(shop(way, { offline: true }))).toMatchObject({ code: 3, text: expect.stringMatching(message) });
});

test("offline refuses other hosts, except those that are allowed", async () => {
  const hostsOf = async (more) => (await tested(shop("mails", { offline: true, ...more }))).other_hosts;
  expect(await hostsOf()).toEqual([{ host: "mail.example", refused: true }]);
  expect(await hostsOf({ allow_hosts: ["mail.example"] })).toEqual([{ host: "mail.example", refused: false }]);
});

test("a hook's own call is intercepted too, and with intercept: false nothing is", async () => {
  const seed = "curl -sS -u sk_test_x: https://api.stripe.com/v1/charges/ch_1 | grep 'No such charge'";
  expect((await tested(shop("", { seed }))).ok).toBe(true);
  await expect(tested(shop("", { intercept: false }))).rejects.toThrow(
    /No request reached this simulator.*app.intercept/s,
  );
});

test("a database on a public address is refused", async () => {
  await expect(tested(shop("", { database: "mysql://shop@203.0.114.1/shop" }))).rejects.toThrow("is a public address");
});
