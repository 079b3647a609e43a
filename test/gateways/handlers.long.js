// Handlers on the official SDKs, written from each gateway's guide without sight of the checks.
import { describe, expect, test } from "vitest";
import { run, test as testApplication } from "../../src/index.ts";
import { BUGS, NAMED_BY } from "../apps/gateways/bugs.js";
import { shop } from "../support/projects.js";

const SLOW = { timeout: 240_000 };
/** The common checks that restart an application are tried on the example shops. */
const RESTARTS = ["crash-after-ack", "crash-mid-request", "duplicate-after-restart", "no-secret"];

/** These shops were written for payments alone. */
const REVERSALS = ["refund", "dispute"];

const ONLY_WARNED_OF = ["compares-unequal-lengths", "ignores-amount"];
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
      skip: [...REVERSALS, ...(process.env.WHOLE ? [] : RESTARTS)],
    });
    expect([
      audit.checks.filter(({ verdict }) => verdict === "warn" || verdict === "fail"),
      explore.failures,
      ok,
    ]).toEqual([[], [], true]);
  });

  test.each(Object.keys(bugs))("with %s fails the check that names it", SLOW, async (bug) => {
    const { audit } = await testApplication({ gateway, app: shop(design, bug, "2s"), only: [NAMED_BY[bug]] });
    const failed = audit.checks.filter(({ verdict }) => verdict === (ONLY_WARNED_OF.includes(bug) ? "warn" : "fail"));
    expect(failed).toMatchObject([{ id: NAMED_BY[bug], detail: expect.stringContaining(CAUSES[bug] ?? "") }]);
  });
});

describe.concurrent.each(["stripe", "midtrans", "xendit"])("under %s", (gateway) => {
  test("the shipped scenarios pass on the built-in receiver", async () => {
    const { ok, counts } = await run({ gateway, scenarios: ["builtin:all"], strict: true });
    expect([ok, counts.pass > 5]).toEqual([true, true]);
  });
});
