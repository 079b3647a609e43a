import { expect, test } from "vitest";
import { judge, judgeClaim } from "../../src/harness/verdict/judge.ts";

const STATES = { unpaid: new Set(["new"]), paid: new Set(["paid"]), ended: new Set(["expired"]) };
const counts = (...all) => all.map((effects) => ({ counts: { effects } }));

test.each([
  [["paid"], [1], undefined],
  [["paid"], [0, 0, 1], undefined],
  [["paid", "paid"], [1], undefined],
  [["expired", "paid"], [0, 1], undefined],
  [["paid", "expired"], [1], undefined],
  [["paid"], [0], { kind: "lost", count: 0 }],
  [["paid"], [1, 0], { kind: "undone", count: 0 }],
  [["paid"], [2], { kind: "doubled", count: 2 }],
  [["paid"], [3, 1], { kind: "doubled", count: 3 }],
  [["paid", "paid"], [2], { kind: "doubled", count: 2 }],
  [["forged"], [0], undefined],
  [["forged"], [1], { kind: "unpaid", count: 1 }],
  [["forged"], [1, 0], { kind: "unpaid", count: 1 }],
  [["underpaid"], [1], { kind: "unpaid", count: 1 }],
  [["pending", "failed"], [2], { kind: "unpaid", count: 2 }],
  [[], [1], { kind: "unpaid", count: 1 }],
])("an order told of %j, and counted at %j, is %j", (history, seen, found) => {
  expect(judge(history, counts(...seen), STATES)).toEqual(found);
});

test.each([
  [["paid"], { parcels: 1, points: 1 }, undefined],
  [["paid"], { parcels: 1, points: 0 }, "lost"],
  [["paid"], { parcels: 1, points: 2 }, "doubled"],
  [["forged"], { parcels: 0, points: 1 }, "unpaid"],
])("every named count is judged: %j with %j is %s", (history, counts, kind) => {
  expect(judge(history, [{ counts }], STATES)?.kind).toBe(kind);
});

test.each([
  [["paid"], "paid", true],
  [["paid"], "new", false],
  [["paid"], "review", false],
  [["expired", "paid"], "paid late", true],
  [["expired", "paid"], "expired", false],
  [["paid", "expired"], "new", false],
  [["expired"], "expired", true],
  [["expired"], "paid", false],
  [["forged"], "flagged", true],
  [["forged"], "paid", false],
  [[], "new", true],
  [[], "flagged", false],
])("after %j, the state %s is right: %s", (history, state, isRight) => {
  const reading = { counts: { effects: Number(history.includes("paid")) }, state };
  expect(judge(history, [reading], STATES)).toEqual(isRight ? undefined : { kind: "state", state });
});

test("no state is wrong when paid and unpaid orders look the same", () => {
  const alike = { unpaid: new Set(["open"]), paid: new Set(["open"]) };
  expect(judge(["paid"], [{ counts: { effects: 1 }, state: "other" }], alike)).toBeUndefined();
});

test.each([
  [{ effects: 2 }, 2, "paid", undefined],
  [{ effects: 2 }, 1, "paid", "lost"],
  [{ effects: 0 }, 1, "paid", "unpaid"],
  [{ state: "new" }, 0, "new", undefined],
  [{ state: "paid" }, 1, "shipped", undefined],
  [{ state: "paid" }, 0, "new", "state"],
])("the claim %j, with %i effects and the state %s, is %s", (claim, effects, state, kind) => {
  const states = { unpaid: new Set(["new"]), paid: new Set(["shipped"]) };
  expect(judgeClaim(claim, { counts: { effects }, state }, states)?.kind).toBe(kind);
});
