import { expect, test, vi } from "vitest";
import { test as testApplication } from "../../src/index.ts";
import { BUGS } from "../apps/members/bugs.js";
import { BUGS as SAAS_BUGS } from "../apps/saas/bugs.js";
import { flagged, service } from "../support/subscribers.js";

vi.setConfig({ testTimeout: 180_000 });

test.each([
  ["saas", { DESIGN: "asks", TRIAL_DAYS: "14" }],
  ["saas", { DESIGN: "versions" }],
  ["saas", { DESIGN: "inbox" }],
  ["members", { SIGNUP: "api" }],
])("the sound service %s with %j has no finding", async (folder, env) => {
  const skip = folder === "members" ? ["dependency-down"] : [];
  const result = await testApplication({ config: service(folder, env), skip });
  expect([flagged(result), result.ok]).toEqual([skip.map((id) => `skip ${id}`), true]);
});

test.each([
  ["common-1", "fail stale-event", /held up|delivered again/],
  ["common-2-invoice", "fail renewal", /also have invoice.subscription as/],
  ["common-2-period", "fail renewal", /also have subscription.current_period_end as/],
  ["common-3-locks", "fail recovery", /no access/],
  ["common-3-cancels", "warn recovery", /at the first failed payment/],
  ["common-4-flag-only", "warn cancel-later", /only cancel_at/],
  ["common-4-never-ends", "fail cancel-later", /cancel_at alone/],
  ["common-5", "fail signup", /in the usual order/],
  ["common-6", "fail renewal", /Renewed.*no access/],
  ["common-7-first", "fail renewal", /counts twice/],
  ["common-7-proration", "fail plan-change", /a whole period/],
  ["common-8", "fail resubscribe", /no access/],
  ["common-9-unpaid", "warn dunning", /unpaid, and has access/],
  ["common-9-after-deleted", "fail stale-event", /has access/],
  ["common-10-refunds-ignored", "warn reversal", /refunded.*Nothing changed/],
  ["common-10-dispute-no-owner", "warn reversal", /lost.*Nothing changed/],
  ["common-10-won-not-undone", "fail reversal", /won.*effects went from/],
  ["balance-paid-renewal-skipped", "fail plan-change", /for that renewal/],
  ["late-invoice-dropped-as-stale", "fail stale-event", /is owed/],
  ["credit-cooldown", "fail recovery", /is owed/],
  ["access-at-checkout", "fail never-paid", /never paid.*has access/],
  ["deleted-ignored", "fail cancel-now", /Cancelled at once.*has access/],
  ["trial-warning-ends-trial", "fail trial", /no access/],
  ["unverified", "fail unsigned", /with no signature/],
  ["unverified", "fail wrong-secret", /with another secret/],
  ["unverified", "fail tampered", /changed after signing/],
  ["unverified", "fail stale", /an old signature/],
  ["credits-each-time", "fail duplicate", /effects is 2, and 1 is owed/],
  ["looks-then-credits", "fail concurrent-duplicate", /three copies/],
  ["seen-in-memory", "fail duplicate-after-restart", /after a restart/],
  ["swallows-errors", "fail dependency-down", /database was down/],
  ["seen-before-done", "fail provider-down", /answered 503/],
])("%s is a %s", async (BUG, finding, words) => {
  const result = await testApplication({
    config: service("saas", { BUG, TRIAL_DAYS: SAAS_BUGS[BUG].needsTrial ? "14" : "0" }),
    only: [finding.split(" ")[1]],
  });
  expect([flagged(result), result.audit.checks[0].detail]).toEqual([[finding], expect.stringMatching(words)]);
});

test.each([
  ["both-paid-events", "fail renewal", /half for invoice.paid/],
  ["first-line-only", "fail plan-change", /for that renewal/],
  ["credits-of-todays-plan", "fail stale-event", /at most/],
  ["closed-means-won", "fail reversal", /losing it gave that back/],
])("the members' %s is a %s", async (BUG, finding, words) => {
  const result = await testApplication({
    config: service("members", { BUG, ...BUGS[BUG].env }),
    only: [finding.split(" ")[1]],
  });
  expect([flagged(result), result.audit.checks[0].detail]).toEqual([[finding], expect.stringMatching(words)]);
});

test("credits for every copy are the finding of duplicate, which the checks that send events again follow from", async () => {
  const config = service("saas", { BUG: "credits-each-time" });
  const { audit } = await testApplication({ config, only: ["stale-event", "resubscribe", "duplicate"] });
  expect(audit.checks.map(({ id, verdict, follows_from }) => [id, verdict, follows_from])).toEqual([
    ["stale-event", "fail", "duplicate"],
    ["resubscribe", "fail", "duplicate"],
    ["duplicate", "fail", undefined],
  ]);
});

test("an inbox in memory loses what it has acknowledged", async () => {
  const config = service("saas", { BUG: "inbox-in-memory" }, { effect_timeout: "8s" });
  expect(flagged(await testApplication({ config, only: ["crash-after-ack"] }))).toEqual(["fail crash-after-ack"]);
});

test("access for an unpaid subscription fails once the account is known to leave them so", async () => {
  // biome-ignore lint/suspicious/noThenProperty: it is the option's name
  const config = service("saas", { BUG: "common-9-unpaid" }, { options: { dunning: { then: "unpaid" } } });
  expect(flagged(await testApplication({ config, only: ["dunning"] }))).toEqual(["fail dunning"]);
});

// biome-ignore-start lint/suspicious/noThenProperty: it is the option's name
test.each([
  [{ dunning: { then: "past_due" } }, "pass"],
  [{ dunning: { then: "unpaid", retries: ["1d"] } }, "pass"],
  [{ dunning: { retries: [] } }, "n/a"],
  [{ prices: { price_team: { amount: 500, interval: "week" } } }, "pass"],
])("with %j a sound service's dunning is judged, and recovery is a %s", async (options, recovery) => {
  const result = await testApplication({
    config: service("saas", { DESIGN: "asks" }, { options }),
    only: ["dunning", "recovery", "stale-event"],
  });
  expect(result.audit.checks.map(({ verdict }) => verdict)).toEqual(["pass", recovery, "pass"]);
});
// biome-ignore-end lint/suspicious/noThenProperty: it is the option's name

test("a service that is written for the newer shape gives nothing under the older, and the field is named", async () => {
  const config = service("saas", { DESIGN: "versions" }, { options: { api_version: "2024-06-20" } });
  const { audit } = await testApplication({ config, only: ["renewal"] });
  expect(audit.checks.find(({ verdict }) => verdict === "fail").detail).toMatch(/other shape of the API/);
});

test("better-auth's Stripe plugin follows a plain life, and believes a late event", async () => {
  const app = {
    webhook: "http://127.0.0.1:${PORT}/api/auth/stripe/webhook",
    ready: "/api/auth/ok",
    new_subscriber: [
      {
        request: "POST /api/auth/sign-up/email",
        json: { email: "${HOOKLADDER_EMAIL}", name: "Jo", password: "long enough" },
      },
    ],
    subscribe: [{ request: "POST /api/auth/subscription/upgrade", json: { plan: "team", successUrl: "/api/auth/ok" } }],
    access: [{ request: "GET /api/auth/subscription/list", save: { access: "length", plan: "0.plan" } }],
  };
  const only = ["renewal", "cancel-later", "plan-change", "stale-event"];
  expect(flagged(await testApplication({ config: service("better-auth", {}, app), only }))).toEqual([
    "fail stale-event",
  ]);
});
