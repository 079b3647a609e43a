import { expect, test } from "vitest";
import { auditShop, unpassed } from "../support/auditing.js";
import { createTestShop } from "../support/test-shop.js";

test("books that go off are blamed on the check that did it, and pass nothing afterwards", async () => {
  const shop = createTestShop("unknown-order");
  const seen = new Set();
  let isOff = false;
  // The probe can't see this, as with stock that falls at every repeat.
  async function countsRepeats(request) {
    const body = await request.clone().text();
    isOff ||= seen.has(body);
    seen.add(body);
    return shop.fetch(request);
  }
  const only = ["unknown-order", "duplicate", "wrong-amount", "parallel-orders"];
  const result = await auditShop(shop, { only, invariant: () => !isOff }, countsRepeats);
  expect(unpassed(result)).toEqual({ "unknown-order": "fail", duplicate: "fail", "parallel-orders": "skip" });
  expect(result.checks.filter(({ detail }) => detail.includes("didn't balance")).map(({ id }) => id)).toEqual([
    "duplicate",
  ]);
});
