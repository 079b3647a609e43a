import { expect, test } from "vitest";
import { ladderAxis } from "../../src/dashboard/ladder/axis.ts";
import { LADDER_MINUTES, MINUTE } from "../support/servers.js";

const copyLateBy = (minutes, spans = []) => ({
  spans,
  attempt_count: 7,
  planned_attempts: [],
  attempts: LADDER_MINUTES.map((at, index) => ({
    rung: index + 1,
    at: new Date((at + minutes) * MINUTE).toISOString(),
  })),
});

function columnsOf(...copies) {
  const { place, rungTime } = ladderAxis(copies, 0, 0);
  return copies.map((copy) => copy.attempts.map(({ rung, at }) => place(rungTime(copy, rung, at))));
}

test("copies that a quick clock sent a little apart share their columns", () => {
  const [first, second] = columnsOf(copyLateBy(0), copyLateBy(1.5));
  expect([second, new Set(first).size]).toEqual([first, 7]);
});

test.each([5, 3 * 1440])(
  "a copy that was held for %d minutes starts later, and its first minute is still readable",
  (minutes) => {
    const [, [first, second]] = columnsOf(copyLateBy(0), copyLateBy(minutes, [{ kind: "held" }]));
    expect(first).toBeGreaterThan(0);
    expect(second - first).toBeGreaterThan(0.04);
  },
);
