import { expect, test } from "vitest";
import { mayHoldWork } from "../../src/harness/observe/learned/work.ts";
import { Patience } from "../../src/harness/observe/patience.ts";

test.each([
  [1000, { hasJobs: false }],
  [1000, {}],
  [1000, { hasJobs: false, isDisturbed: true }],
  [30_000, { isDisturbed: true }],
  [30_000, { hasJobs: true }],
  [30_000, { hasJobs: false, isDisturbed: true, delayMs: 5 }],
  [30_000, { hasJobs: false, isDisturbed: true, wasRefused: true }],
  [10_000, { hasJobs: false, wasRefused: true }],
  [10_000, { delayMs: 40 }],
  [15_000, { delayMs: 3000 }],
  [9000, { delayMs: 3000, isDisturbed: true, isKnownToBeLost: true }],
  [45_000, { hasJobs: false, effect_timeout: 45_000 }],
])("a missing effect gets %d ms with %j", async (ms, { hasJobs, delayMs = 0, effect_timeout, ...circumstances }) => {
  const patience = new Patience({ effect_timeout }, async () => hasJobs);
  patience.noteDelay(delayMs);
  expect(await patience.forMissingEffect(circumstances)).toBe(ms);
});

test.each([
  [true, "inbox", [{ id: "1", processed_at: "x" }], { processed_at: null }],
  [false, "inbox", [{ id: "1", processed_at: "x" }], { processed_at: "x" }],
  [true, "webhook_events", [{ id: "1", status: "done" }], { status: "failed" }],
  [false, "webhook_events", [{ id: "1" }], {}],
  [true, "jobs", [], {}],
  [true, "antrian", [], {}],
  [false, "orders", [{ id: "1", status: "paid" }], { status: "pending" }],
])("it is %s that %s, with %j and now also %j, may hold work", (answer, name, before, row) => {
  const snapshot = (rows) => new Map([[name, { name, key: "id", parents: {}, rows, size: rows.length }]]);
  expect(mayHoldWork(snapshot(before), snapshot([...before, { id: "2", ...row }]), [])).toBe(answer);
});
