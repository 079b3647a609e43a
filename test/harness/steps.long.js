// REPEATS=20 plays each crash that many times.
import { describe, expect, test } from "vitest";
import { test as testApp } from "../../src/index.ts";
import { plainApp, STARTS } from "../support/projects.js";

const REPEATS = Number(process.env.REPEATS ?? 2);

async function play(app, steps, more) {
  const { scenarios } = await testApp({ app: plainApp(app), files: [{ steps, ...more }], allow_exec: true });
  return scenarios.scenarios[0].checks.map(({ verdict, message }) =>
    verdict === "pass" ? verdict : `${verdict}: ${message}`,
  );
}

const effects = (count, more) => ({ expect: { effects: count, ...more } });

describe.each(Object.entries(STARTS))(
  "a %s application that is killed between its commit and its answer",
  (_, start) => {
    const steps = [
      { restart: { env: { HOLD: 1 } } },
      { fault: { kind: "crash", when: "sent", after: "1s" } },
      "pay",
      "start",
      effects(1, { status: "retrying", answer: "connection_reset" }),
      "drain",
      effects(1, { status: "delivered" }),
    ];
    test.each([
      ["none", "pass"],
      ["forgets", expect.stringContaining("fail: The order was fulfilled twice")],
    ])("with the fault %s", { timeout: 60_000 + REPEATS * 10_000 }, async (FAULT, last) => {
      const { scenarios } = await testApp({
        app: plainApp({ start, env: { FAULT } }),
        files: Array(REPEATS).fill({ steps }),
      });
      const verdicts = scenarios.scenarios.map(({ checks }) =>
        checks.map(({ verdict, message }) => (verdict === "pass" ? verdict : `${verdict}: ${message}`)),
      );
      expect(verdicts).toEqual(Array(REPEATS).fill(["pass", "pass", "pass", last]));
    });
  },
);

test("a crash after the answer loses what was only queued in memory", async () => {
  const steps = [
    { restart: { env: { POLL_MS: 3_600_000 } } },
    { fault: { kind: "crash", when: "answered" } },
    "pay",
    "start",
    effects(1, { status: "delivered" }),
  ];
  expect(await play({ effect_timeout: "1s" }, steps)).toEqual(["pass", expect.stringContaining("never fulfilled")]);
});

test("kill and stop take it away, and a start after a rotation gives it and the hooks the new secret", async () => {
  const steps = [
    "kill",
    { pay: { as: "first" } },
    { expect: { answer: "connection_refused" } },
    "start",
    "stop",
    { rotate: { endpoint: "shop", secret: "whsec_rotated" } },
    { advance: "25h" },
    { check: 'test "$HOOKLADDER_SECRET" = whsec_rotated' },
    "start",
    "drain",
    effects(1, { status: "delivered", signatures: 1, state: "paid" }),
    { expect: { state: "LUNAS" } },
  ];
  expect(await play({}, steps)).toEqual(Array(6).fill("pass"));
});

test.each([
  ["a second payment for an order", [{ pay: { as: "a" } }, { pay: { order: "a" } }]],
  ["two payments with one external_id", [{ pay: { external_id: "x" } }, { pay: { external_id: "x" } }]],
  ["a resend under a new id", ["pay", { resend: { new_id: true } }]],
])("%s doubles an order that is guarded only by the event's id", async (_, paying) => {
  const steps = [...paying, effects(1, { count: 2 })];
  expect(await play({}, steps)).toEqual(["pass", "pass"]);
  expect(await play({ env: { FAULT: "forgets" } }, steps)).toEqual([
    "pass",
    expect.stringContaining("fulfilled twice"),
  ]);
});

test("a count of zero waits for a worker that polls, and a sound one passes", async () => {
  const steps = [{ pay: { outcome: "expired", count: 5 } }, effects(0)];
  expect(await play({ env: { POLL_MS: 1500, FAULT: "ships-anything" } }, steps)).toEqual([
    expect.stringContaining("fulfilled once"),
  ]);
  expect(await play({ env: { POLL_MS: 1500 } }, steps)).toEqual(["pass"]);
});

test("a count of zero isn't believed when a later genuine payment never takes effect", async () => {
  const checks = await play({ env: { POLL_MS: 3_600_000 }, effect_timeout: "200ms" }, [
    { pay: { outcome: "expired" } },
    effects(0),
  ]);
  expect(checks).toEqual([expect.stringMatching(/^skip: A later genuine payment never took effect/)]);
});

test("a wrong state and a failed check fail, and finally runs after a step that stops the scenario", async () => {
  const steps = [
    { pay: { outcome: "failed" } },
    { expect: { state: "paid" } },
    { check: "GET /status/500" },
    { check: "exit 4" },
    { exec: "exit 5" },
    { check: "true" },
  ];
  expect(await play({ effect_timeout: "200ms" }, steps, { finally: [{ check: "GET /status/204" }] })).toEqual([
    expect.stringContaining('fail: The order was left as "BARU"'),
    "fail: check (GET /status/500) answered 500: it is 500",
    "fail: The check command ended with exit code 4.",
    "error: The exec command ended with exit code 5.",
    expect.stringMatching(/^skip: The scenario stopped/),
    "pass",
  ]);
});

test("an application that dies by itself fails with its last words, and is back for the next scenario", async () => {
  const files = [
    { steps: [{ pay: { outcome: "failed" } }, { expect: { status: "delivered" } }] },
    { steps: ["pay", effects(1)] },
  ];
  const { scenarios } = (await testApp({ app: plainApp({ env: { FAULT: "dies" } }), files })).scenarios;
  expect(scenarios.map(({ verdict }) => verdict)).toEqual(["fail", "pass"]);
  expect(scenarios[0].checks[0]).toMatchObject({
    message: expect.stringContaining("ended with exit code 1"),
    output: expect.arrayContaining(["Error: no such thing, with ***"]),
  });
});

test("a check waits for a worker to catch up", async () => {
  const env = { POLL_MS: "1500" };
  const steps = ["pay", { check: "GET /queue-is-empty" }];
  expect(await play({ env }, steps)).toEqual(["pass"]);
});

test("a crash that never goes off fails", async () => {
  expect(await play({}, ["pay", { fault: { kind: "crash" } }, "start", effects(1)])).toEqual([
    "pass",
    expect.stringMatching(/^fail: It never went off/),
  ]);
});

test("a probe of an application that a step has killed says so", async () => {
  expect(await play({}, ["pay", "kill", effects(1)])).toEqual([
    expect.stringMatching(/got no answer\. The application is stopped/),
  ]);
});

test("a server with one worker leaves the race untried", async () => {
  const { audit, not_tried } = await testApp({
    app: plainApp({ start: STARTS.PHP, env: { WORK_MS: "60" } }),
    only: ["concurrent-duplicate"],
  });
  expect([audit.checks[0].verdict, not_tried]).toMatchObject([
    "skip",
    [{ id: "concurrent-duplicate", needs: "workers" }],
  ]);
});

test("a scenario changes the account and cancels a payment, and can't resolve a refund that isn't there", async () => {
  const steps = [
    { create: { as: "order" } },
    { cancel: "order" },
    { settle: { payment: "order", outcome: "failed" }, refused: "not_pending" },
    { resolve_refund: "failed", refused: "not_found" },
    { pay: { as: "paid", method: "card" } },
    { account: { suspended: true } },
    { expect: { payment: "paid", refunded: 1 } },
  ];
  expect(await play({}, steps)).toEqual(["pass", "pass", expect.stringMatching(/^fail: .*refunded/i)]);
});
