// Handlers on the official SDKs, written from each gateway's guide without sight of the checks.
import { describe, expect, test } from "vitest";
import { run, test as testApplication } from "../../src/index.ts";
import { BUGS } from "../apps/gateways/bugs.js";
import { inProject } from "../support/processes.js";
import { shop } from "../support/projects.js";

const SLOW = { timeout: 240_000 };
/** The common checks that restart an application are tried on the example shops. */
const RESTARTS = ["crash-after-ack", "crash-mid-request", "duplicate-after-restart", "no-secret"];

const NAMED_BY = {
  "reserializes-body": "genuine",
  "ships-unpaid-session": "async-payment",
  "ignores-async-success": "async-payment",
  "dedupes-by-event-id": "second-event",
  "checks-before-retrieving": "concurrent-duplicate",
  "signature-optional": "unsigned",
  "failure-is-final": "event-order",
  "ships-on-both-events": "second-event",
  "ignores-status-code": "status-swap",
  "hashes-plain-amount": "genuine",
  "ships-on-capture-and-settlement": "capture-then-settlement",
  "deny-is-final": "retry-after-deny",
  "requires-fraud-status": "extra-fields",
  "late-pending-reopens": "event-order",
  "status-from-body": "unsigned",
  "order-from-body": "wrong-secret",
  "token-optional": "unsigned",
  "ships-on-any-callback": "not-paid",
  "ignores-amount": "wrong-amount",
  "expiry-overwrites-paid": "event-order",
  "fails-dashboard-test": "ping",
  "ships-on-capture-too": "second-event",
  "answers-200-on-error": "dependency-down",
};
const CAUSES = {
  "reserializes-body": "Stripe's JSON is indented",
  "hashes-plain-amount": 'Midtrans signs "150000.00"',
};

describe.concurrent.each(Object.entries(BUGS))("the %s shop", (design, bugs) => {
  const [gateway] = design.split("-");

  test("raises no alarm when it is sound", SLOW, async () => {
    const { ok, audit, explore } = await testApplication({
      gateway,
      app: shop(design),
      skip: process.env.WHOLE ? [] : RESTARTS,
    });
    expect([
      audit.checks.filter(({ verdict }) => verdict === "warn" || verdict === "fail"),
      explore.failures,
      ok,
    ]).toEqual([[], [], true]);
  });

  test.each(Object.keys(bugs))("with %s fails the check that names it", SLOW, async (bug) => {
    const { audit } = await testApplication({ gateway, app: shop(design, bug, "2s"), only: [NAMED_BY[bug]] });
    const failed = audit.checks.filter(({ verdict }) => verdict === "fail");
    expect(failed).toMatchObject([{ id: NAMED_BY[bug], detail: expect.stringContaining(CAUSES[bug] ?? "") }]);
  });
});

describe.concurrent.each(["stripe", "midtrans", "xendit"])("under %s", (gateway) => {
  test("the example shop passes test --strict", SLOW, async () => {
    expect(
      await testApplication({ config: inProject(`examples/${gateway}/hookladder.yaml`), strict: true }),
    ).toMatchObject({ ok: true, not_tried: [] });
  });

  test("the shipped scenarios pass on the built-in receiver", async () => {
    const { ok, counts } = await run({ gateway, scenarios: ["builtin:all"], strict: true });
    expect([ok, counts.pass > 5]).toEqual([true, true]);
  });
});
