// Shops with faults over an order's whole life. See "Planted bugs" in docs/development.md.
import { describe, expect, test } from "vitest";
import { test as testApplication } from "../../src/index.ts";
import * as checkout from "../apps/life/checkout/config.js";
import * as direct from "../apps/life/direct/config.js";
import { FLAGGED_BY } from "../apps/life/flagged.js";
import * as snap from "../apps/life/snap/config.js";
import { objected, unpassed } from "../support/auditing.js";

describe.concurrent.each(Object.entries({ checkout, snap, direct }))("the %s shop", (_, { gateway, app, BUGS }) => {
  test("passes", async () => {
    const { audit, ok, explore } = await testApplication({ gateway, app: app() });
    expect([objected(audit), explore.failures, ok]).toEqual([{}, [], true]);
  });

  test.each(Object.keys(BUGS).filter((bug) => bug in FLAGGED_BY))("is caught with %s", async (bug) => {
    const only = ["genuine", ...Object.keys(FLAGGED_BY[bug])];
    const { audit } = await testApplication({ gateway, app: { ...app(bug), effect_timeout: "3s" }, only });
    expect(unpassed(audit)).toEqual(FLAGGED_BY[bug]);
  });
});
