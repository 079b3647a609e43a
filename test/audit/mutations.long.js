// Money bugs, planted one at a time in sound shops. WHOLE=1 runs every check on each, and REPEATS repeats each.
import { describe, expect, test } from "vitest";
import { test as testApplication } from "../../src/index.ts";
import { BUGS } from "../apps/designs/bugs.js";
import { BUGS as INDEPENDENT_BUGS } from "../apps/independent/bugs.js";
import { unpassedWhereFair } from "../support/auditing.js";
import { shop } from "../support/projects.js";

/** The independent shop's bugs were written without sight of the checks. */
const INDEPENDENT = {
  "signature-optional": "unsigned",
  "signature-prefix": "malformed-header",
  "empty-secret": "no-secret",
  "lookup-not-bound": "wrong-secret",
  "first-signature-only": "rotation",
  "body-as-latin1": "raw-body",
  "amount-unchecked": "wrong-amount",
  "failed-counts-as-paid": "not-paid",
  "expired-is-final": "event-order",
  "late-expiry-overwrites": "event-order",
  "dedupe-by-payment": "event-order",
  "claim-before-work": "provider-down",
  "ack-before-work": "crash-after-ack",
  "api-error-means-unpaid": "provider-down",
  "in-flight-leak": "dependency-down",
  "second-payment-ships": "second-event",
  "stale-order-read": "second-event",
  "ship-before-commit": "crash-mid-request",
  "revenue-after-commit": "crash-mid-request",
};
const ONLY_WARNED_OF = ["any-mode", "guards-event-only"];
const SLOW = { timeout: 240_000, repeats: Number(process.env.REPEATS ?? 1) - 1 };

describe.each(Object.entries({ ...BUGS, independent: INDEPENDENT }))("the %s shop", (design, bugs) => {
  test("passes everything when it is sound", SLOW, async () => {
    const { ok, audit, not_tried } = await testApplication({
      app: shop(design),
      skip: design === "independent" ? [] : ["explore"],
      strict: true,
    });
    expect([unpassedWhereFair(audit), not_tried, ok]).toEqual([{}, [], true]);
  });

  test.concurrent.each(Object.entries(bugs))("with %s is flagged by %s", SLOW, async (bug, check) => {
    const only = process.env.WHOLE ? [] : [check];
    const { audit } = await testApplication({ app: shop(design, bug, "2s"), only });
    const verdicts = Object.fromEntries(audit.checks.map(({ id, verdict }) => [id, verdict]));
    expect(verdicts[check]).toBe(ONLY_WARNED_OF.includes(bug) ? "warn" : "fail");
    expect(verdicts.genuine).not.toBe("fail");
  });
});

test("a replay window on the event's own date fails the scenario of a late retry", SLOW, async () => {
  const { scenarios } = await testApplication({
    app: shop("independent", "age-from-created-at", "2s"),
    files: ["builtin:handler"],
  });
  expect(scenarios.scenarios.filter(({ verdict }) => verdict === "fail").map(({ name }) => name)).toContain(
    "The handler takes a retry of an event that is ten hours old",
  );
  expect(Object.keys(INDEPENDENT_BUGS).filter((bug) => !INDEPENDENT[bug])).toEqual(["age-from-created-at"]);
});
