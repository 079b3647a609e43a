// Bugs that only a sequence shows. WHOLE=1 tries all of them, and SCHEDULES lengthens the search of the sound shops.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { explore, test as testApplication } from "../../src/index.ts";
import { BUGS } from "../apps/sequences/bugs.js";
import { project, shop } from "../support/projects.js";

const SLOW = { timeout: 240_000 };
const IN_CI = [
  "start-up-purges-lapsed-orders",
  "backorder-stays-open",
  "third-failure-ships-directly",
  "paid-cache-starts-cold",
  "late-payment-keeps-reservation",
  "duplicate-count-is-not-awaited",
];
const SEED = 3;
const out = mkdtempSync(join(tmpdir(), "hookladder-found-"));
afterAll(() => rmSync(out, { recursive: true }));

test.concurrent.each(process.env.WHOLE ? Object.keys(BUGS) : IN_CI)(
  "%s passes each single check, and is found, shrunk and replayed",
  SLOW,
  async (bug) => {
    const app = shop("sequences", bug, "2s");
    // The last check reads old orders after a restart, which is a sequence too.
    const { ok, audit } = await testApplication({ app, skip: ["explore", "nothing-lost"], strict: true });
    expect([ok, audit.counts.fail]).toEqual([true, 0]);

    const { failures } = await explore({ app, seed: SEED, runs: 1000, bail: true, shrink_for: "2m", out });
    const [{ kind, file, steps, reproduced, minimal }] = failures;
    // What ships an unpaid order ships a paid one twice.
    expect([BUGS[bug], BUGS[bug].replace("unpaid", "doubled")]).toContain(kind);
    expect(minimal).toBe(true);
    expect(steps).toBeLessThanOrEqual(10);
    expect(reproduced).toBeGreaterThan(0);

    const verdictOn = async (app) => (await testApplication({ app, files: [file] })).scenarios.scenarios[0].verdict;
    expect([await verdictOn(app), await verdictOn(shop("sequences"))]).toEqual(["fail", "pass"]);
  },
);

// That one takes a kill in the middle of an outage.
const IN_TOUR = Object.keys(BUGS).filter((bug) => bug !== "open-breaker-buffers-in-memory");

test.concurrent.each(IN_TOUR)("%s is found by a default run", SLOW, async (bug) => {
  const { explore } = await project(shop("sequences", bug, "2s"))
    .test("--json")
    .ended.then(({ stdout }) => JSON.parse(stdout));
  expect(explore).toMatchObject({ ok: false, runs: 1, failures: [{ fix: expect.any(String) }] });
});

describe.concurrent.each(["inline", "inbox", "asks"])("the sound %s shop", (design) => {
  test("raises no alarm", { timeout: process.env.SCHEDULES ? 0 : SLOW.timeout }, async () => {
    const runs = Number(process.env.SCHEDULES ?? 50);
    const result = await explore({ app: shop(design, "", process.env.SCHEDULES ? "30s" : "10s"), seed: 7, runs, out });
    expect(result).toMatchObject({ ok: true, runs, failures: [], not_tried: [] });
    // Kasera Pay tells of no refund, and these shops have no success page. Only one asks its API.
    expect(Object.keys(result.covered).filter((name) => result.covered[name] === 0)).toEqual([
      ...(design === "asks" ? [] : ["api_faults"]),
      "refunds",
      "returns",
    ]);
  });
});
