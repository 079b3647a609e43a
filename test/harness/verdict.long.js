// What a default run costs, and how its report reads.
import { describe, expect, test } from "vitest";
import { test as testApplication } from "../../src/index.ts";
import { objected, unpassedWhereFair } from "../support/auditing.js";
import { pacedShop, plainApp, pooledApp, project, shop } from "../support/projects.js";

const headings = (stdout) => stdout.match(/^(?:FAIL|warn) {2}\S+/gm);

test("three bugs are three findings, the costliest first, and each is shown as it is made", async () => {
  const { code, stdout, stderr } = await project(pacedShop("ships-again swallows-errors takes-unsigned")).test().ended;
  expect([code, headings(stdout)]).toEqual([1, ["FAIL  unsigned", "FAIL  dependency-down", "FAIL  duplicate"]]);
  expect(stdout).toMatch(/Also {4}concurrent-duplicate, second-event, .*the scenario "Copies at the same moment/);
  expect(stdout).toContain("never fulfilled (waited 1s;");
  expect(stdout).toMatch(/^pass {2}forgeries +7 of 8 checks$/m);
  expect(stdout).toMatch(/^Failed in \S+ \d+ passed, 3 failed\.$/m);
  expect(stderr).toMatch(/is ready.*pass {2}genuine\n.*FAIL {2}duplicate {2}Sent.*Scenarios….*Search…/s);
});

test("--verbose lists each pass, and a forgery's reads as a refusal", async () => {
  const { stdout } = await project(pacedShop("")).test("--only", "wrong-secret", "--verbose").ended;
  expect(stdout).toContain(
    "pass  wrong-secret  It refused 3 forgeries with 401, and fulfilled nothing for them. It answered 200 to what was real, and fulfilled the really paid order once.",
  );
});

test("a scenario's failure has its cost, its fix and a command that repeats it", async () => {
  const steps = [
    { fault: { endpoint: "shop", kind: "lost_ack", times: 1 } },
    { pay: { as: "order" } },
    "drain",
    "reconcile",
  ];
  const { stdout } = await project(pacedShop("ships-again"), { name: "Retried", steps }).test("case.yaml").ended;
  expect(stdout).toMatch(
    /^FAIL {2}Retried {2}An order was fulfilled twice\..*Where {3}case\.yaml:\d+\n {2}Cost {4}An order is shipped more.*\n {2}Fix .*\n {2}Repeat {2}hookladder test case\.yaml$/ms,
  );
});

test("a check is in one place, and the part of it that wasn't tried is named", async () => {
  const { stdout } = await project(plainApp()).test("--only", "parallel-orders,dependency-down").ended;
  expect(stdout.match(/^(?:Passed|Not tried).*/gm).map((line) => line.replace(/ in \d\S*:/, ":"))).toEqual([
    "Passed: 1 passed, 2 not tried.",
    "Not tried: dependency-down. Add app.database, or app.break and app.repair.",
    "Not tried: the books in parallel-orders. Add app.invariant.",
  ]);
});

test.each([
  ["cut-database", "A SQLite file has no connection to cut."],
  ["early-webhook", "Its call to the gateway never takes the money."],
  ["refund", "sends no event for a refund."],
])("--only %s, which is n/a, is refused", async (id, reason) => {
  const { code, stdout, stderr } = await project(pacedShop("")).test("--only", id).ended;
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringContaining(reason)]);
});

describe.each(["slow-answer", "worker"])("a shop with a %s", (way) => {
  const run = (more) => testApplication({ app: pacedShop(`${way} ${more}`, { env: { SLOW_MS: 400 } }) });

  test.concurrent("passes, with six starts", async () => {
    const { ok, audit, not_tried, starts } = await run("");
    expect([unpassedWhereFair(audit), not_tried, ok, starts]).toEqual([{}, [], true, 6]);
  });

  test.concurrent("is caught by the same checks and scenarios as a quick one", async () => {
    const { audit, scenarios } = await run("ships-again takes-unsigned");
    expect(objected(audit)).toEqual({ unsigned: "fail", duplicate: "fail" });
    expect(scenarios.scenarios.map(({ verdict, follows_from }) => follows_from ?? verdict)).toEqual([
      "duplicate",
      "pass",
      "duplicate",
      "pass",
      "pass",
    ]);
  });
});

test("a kill lands between two commits of a handler that never yields", async () => {
  const app = pacedShop("marks-seen-first", { env: { SLOW_MS: 2 }, effect_timeout: "1s" });
  const { audit } = await testApplication({ app, only: ["crash-mid-request"] });
  expect(audit.checks).toMatchObject([{ verdict: "fail", harm: "lost" }]);
});

test("--thorough kills it sixty times", async () => {
  const { audit, starts } = await testApplication({ app: pacedShop(""), only: ["crash-mid-request"], thorough: true });
  expect([audit.checks[0].verdict, audit.checks[0].detail, starts]).toEqual([
    "pass",
    expect.stringMatching(/^60 kills/),
    61,
  ]);
});

test("a shop whose orders make no payment of their own passes the search too, by its database", async () => {
  const { ok, error, explore } = await testApplication({ app: pooledApp("${HOOKLADDER_TMP}/shop.db") });
  expect([error, ok, explore.runs]).toEqual([undefined, true, 1]);
});

test("a stuck queue is one finding, at the first check that may have stuck it, and its command repeats it", async () => {
  const stuck = project(shop("inbox", "bad-job-blocks-queue", "2s"));
  const { stdout } = await stuck.test().ended;
  expect(headings(stdout)).toEqual(["FAIL  ping"]);
  expect(stdout).toMatch(/Cost {4}From then on, no payment is fulfilled\.\n {2}Fix {5}Look for a job/);
  expect(stdout).toContain("Also    unknown-event, unknown-order, answer-time");
  expect(stdout).toMatch(/^Not tried: scenarios.*Mend ping first\.$/m);
  const [, repeat] = /Repeat {2}hookladder test (.*)/.exec(stdout);
  expect(headings((await stuck.test(...repeat.split(" ")).ended).stdout)).toEqual(["FAIL  ping"]);
});

test.concurrent.for([
  ["inline", "refusal-does-not-return", /return right after a refusal/],
  ["inbox", "queues-before-verifying", /before you store or queue anything/],
  ["inline", "forgery-uses-up-the-id", /before you mark its id as seen/],
  ["asks", "order-comes-from-body", /take the order from its answer/],
  ["asks", "any-answer-means-paid", /^Compare Kasera-Signature-V1/],
])("the advice for the %s shop with %s is about that", async ([design, bug, fix], { expect }) => {
  const { audit } = await testApplication({ app: shop(design, bug, "2s"), only: ["wrong-secret"] });
  expect(audit.checks).toMatchObject([{ verdict: "fail", fix: expect.stringMatching(fix) }]);
});

test("payments that are lost whenever requests overlap aren't put down to the kills", async () => {
  const only = ["parallel-orders", "crash-after-ack", "crash-mid-request"];
  const { stdout } = await project(shop("inline", "order-in-shared-variable", "2s")).test("--only", only.join()).ended;
  expect(headings(stdout)).toEqual(["FAIL  parallel-orders"]);
});

test("a probe that counts every order is refused, though it says 0 for the first", async () => {
  const probe = [{ sql: "SELECT count(*) FROM shipments" }];
  const { code, stdout } = await project(pacedShop("", { probe })).test("case.yaml").ended;
  expect([code, stdout]).toEqual([3, expect.stringContaining("before it was paid")]);
});

describe.concurrent("work that is put off", () => {
  const judged = (way, only) => testApplication({ app: pacedShop(way), only, skip: only ? [] : ["explore"] });

  test.for([
    ["ships-again-later", ["duplicate"], "duplicate", "--only duplicate"],
    ["leaves-jobs-running", ["crash-after-ack", "crash-mid-request"], "crash-mid-request", "--only crash-mid-request"],
    ["replays-at-start", undefined, "nothing-lost", "hookladder test"],
    [
      "keeps-in-memory",
      ["dependency-down", "crash-after-ack"],
      "crash-after-ack",
      "--only dependency-down --only crash-after-ack",
    ],
  ])("a shop that %s is caught", async ([way, only, id, repeat], { expect }) => {
    const { checks } = (await judged(way, only)).audit;
    expect(checks.find((check) => check.id === id)).toMatchObject({
      verdict: "fail",
      repeat: expect.stringMatching(`${repeat}$`),
    });
  });

  test("a job that backs off during the lesson is waited for", async ({ expect }) => {
    const { audit } = await judged("backs-off", ["duplicate", "wrong-amount"]);
    expect(audit.checks.map(({ verdict }) => verdict)).toEqual(["pass", "pass"]);
  });
});
