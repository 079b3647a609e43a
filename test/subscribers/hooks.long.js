import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { initProject } from "../../src/harness/init/init.ts";
import { readAccess } from "../../src/harness/run/subscribers/access-hook.ts";
import { explore, test as testApplication } from "../../src/index.ts";
import { cli, inProject, start } from "../support/processes.js";
import { closedPortUrl, tempFolder } from "../support/servers.js";
import { flagged, service } from "../support/subscribers.js";

vi.setConfig({ testTimeout: 120_000 });

const answered = (status, more) => ({
  answer: { status, wasRedirected: false },
  failure: status >= 300 ? "no" : undefined,
  ...more,
});
const read = (result) =>
  readAccess({ settings: { app: {} }, hooks: { run: async () => ({ output: "", saved: {}, trail: [], ...result }) } });

test.each([
  [
    "JSON",
    answered(200, { output: '{"access": true, "plan": "team", "effects": "3"}' }),
    { access: true, plan: "team", counts: { effects: 3 } },
  ],
  ["JSON that says no", answered(200, { output: '{"access": false}' }), { access: false, counts: {} }],
  ["a page", answered(200, { output: "<html>Welcome" }), { access: true }],
  ["a page that refuses", answered(402), { access: false }],
  ["a page that leads elsewhere", { answer: { status: 200, wasRedirected: true } }, { access: false }],
  ["a server's error", answered(500), { access: false, trouble: "no" }],
  ["a saved count", answered(200, { output: "[{}, {}]", saved: { access: 2 } }), { access: true }],
  ["a value that wasn't there", answered(200, { output: "[]", saved: { access: null } }), { access: false }],
  ["a row", { rows: [{ plan: "team" }], output: '{"plan": "team"}' }, { access: true, plan: "team" }],
  ["no row", { rows: [], output: "{}" }, { access: false }],
  ["a command", { output: "true" }, { access: true }],
])("access is read from %s", async (_, result, expected) => {
  expect(await read(result)).toMatchObject(expected);
});

test("an answer that says neither is refused", async () => {
  await expect(read({ output: "active" })).rejects.toThrow(/app.access says neither true nor false/);
  await expect(read(answered(429))).rejects.toThrow("no");
});

test.each([
  [{ access: undefined }, {}, /needs `access` too/],
  [{ subscribe: undefined }, {}, /goes with `subscribe`/],
  [{}, { only: ["genuine"] }, /"genuine" needs app.new_order/],
  [{}, { only: ["renewel"] }, /did you mean "renewal"/],
  [{ access: "echo true" }, {}, /says yes for someone who has never subscribed/],
  [{ subscribe: "GET /me" }, {}, /opened no checkout in subscription mode/],
  [{ options: { prices: {} } }, {}, /gateway_options.prices/],
])("%j with %j is refused", async (app, choices, message) => {
  await expect(testApplication({ config: service("saas", { DESIGN: "asks" }, app), ...choices })).rejects.toThrow(
    message,
  );
});

test("access by sql, with a period's effects learned from the database", async () => {
  const sql =
    "SELECT price AS plan FROM subscriptions JOIN users USING (customer) WHERE email = :email AND status = 'active'";
  const only = ["renewal", "plan-change"];
  const run = (env) => testApplication({ config: service("saas", env, { access: [{ sql }] }), only });
  const sound = await run({ DESIGN: "asks" });
  expect([flagged(sound), sound.learned]).toEqual([
    [],
    expect.arrayContaining([expect.stringContaining("rows in grants rises by 1")]),
  ]);
  expect(flagged(await run({ BUG: "common-7-proration" }))).toEqual(["fail plan-change"]);
});

test("an application with orders and subscriptions gets the checks and the search of both", async () => {
  const config = service("saas", { DESIGN: "asks", ORDERS: "1" }, { new_order: "POST /orders" });
  const { audit } = await testApplication({ config, only: ["duplicate", "cancel-now", "subscriber-duplicate"] });
  expect(audit.checks.map(({ id, verdict }) => `${verdict} ${id}`)).toEqual([
    "pass duplicate",
    "pass cancel-now",
    "pass subscriber-duplicate",
  ]);
  const result = await explore({ config, seed: 1, runs: 3, skip: ["kills", "restarts", "outages"] });
  expect(result).toMatchObject({ ok: true, covered: { schedules: 3, subscribers: 3 } });
});

test("a service that is running already is judged, and its crashes are not tried", async () => {
  const [port, secret] = [new URL(await closedPortUrl()).port, "whsec_0123456789abcdef0123456789abcdef"];
  const env = {
    DESIGN: "versions",
    STRIPE_URL: `http://127.0.0.1:${port}`,
    STRIPE_SECRET_KEY: "sk_test_any",
    STRIPE_WEBHOOK_SECRET: secret,
    DATABASE: ":memory:",
  };
  const [, origin] = await start([inProject("test/apps/saas/server.js")], { env }).printed(/Listening on (\S+)\n/);
  const config = service("saas", {}, { start: undefined, database: undefined, webhook: `${origin}/webhook`, secret });
  appendFileSync(config, `port: ${port}\n`);
  const result = await testApplication({ config, only: ["signup", "crash-after-ack"] });
  expect(result).toMatchObject({
    audit: { checks: [{ id: "signup", verdict: "pass" }] },
    not_tried: [{ id: "crash-after-ack", needs: "start" }],
  });
});

test("a price or a trial that the application doesn't have is never passed", async () => {
  const options = {
    prices: { price_team: { amount: 2000, interval: "month" }, price_other: { amount: 9000, interval: "year" } },
  };
  const result = await testApplication({
    config: service("saas", { DESIGN: "asks" }, { options }),
    only: ["recovery", "trial", "plan-change"],
  });
  expect(result).toMatchObject({
    audit: {
      checks: [
        { id: "recovery", verdict: "pass" },
        { id: "trial", verdict: "n/a" },
      ],
    },
    not_tried: [{ id: "plan-change", how: expect.stringContaining("a second price with the same interval") }],
  });
});

test("a finding tells its history, and the HTML report draws it", async () => {
  const cwd = dirname(service("saas", { BUG: "common-3-locks" }));
  const { code, stdout } = await cli(["test", "--only", "recovery", "--html", "report.html"], { cwd });
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(
      /recovery {2}Subscribed \d+ \w+.*\. Renewal failed .*\. A retry was paid .*\. Today: no access\./,
    ),
  ]);
  expect(readFileSync(join(cwd, "report.html"), "utf8")).toMatch(
    /<ol class="history".*Renewal failed.*Today.*No access/s,
  );
});

test("the search shrinks a history to a file, which fails there and passes on a sound service", async () => {
  const config = service("saas", { BUG: "common-1" });
  const [failure] = (await explore({ config, seed: 1, runs: 200, bail: true, shrink_for: "2m" })).failures;
  expect(failure).toMatchObject({
    minimal: true,
    history: expect.arrayContaining([expect.objectContaining({ text: "Subscribed" })]),
  });
  expect(failure.steps).toBeLessThanOrEqual(5);
  const replay = async (at) =>
    (await testApplication({ config: at, files: [failure.file] })).scenarios.scenarios[0].verdict;
  expect([await replay(config), await replay(service("saas", { DESIGN: "versions" }))]).toEqual(["fail", "pass"]);
});

test("a history that can't happen is refused with its line", async () => {
  const config = service("saas", { DESIGN: "asks" });
  const file = join(dirname(config), "case.yaml");
  writeFileSync(file, "steps:\n  - subscriber:\n      - subscribe\n      - recover\n");
  await expect(testApplication({ config, files: [file] })).rejects.toThrow(/case.yaml:4.*recover can't happen/);
  writeFileSync(file, "steps:\n  - subscriber: [{ do: subscribe, late: invoice.payed }]\n");
  await expect(testApplication({ config, files: [file] })).rejects.toThrow(/invoice.payed.*invoice.paid/);
});

test("init recognises a project that sells subscriptions", async () => {
  const root = tempFolder();
  writeFileSync(
    join(root, "package.json"),
    JSON.stringify({ scripts: { start: "node server.js" }, dependencies: { stripe: "*" } }),
  );
  for (const name of ["server.js", "billing.js", "accounts.js"])
    writeFileSync(join(root, name), readFileSync(inProject(`examples/saas/${name}`)));
  const { todo } = await initProject(root);
  const text = readFileSync(join(root, "hookladder.yaml"), "utf8");
  expect(text).toMatch(/price_team: \{ amount.*\n +price_firm: [\s\S]*# subscribe: POST/);
  expect([text.includes("new_order"), todo.filter((line) => /new_order|app.subscribe/.test(line))]).toEqual([
    false,
    [expect.stringMatching(/^app.subscribe/)],
  ]);
});
