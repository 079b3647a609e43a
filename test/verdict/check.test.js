import { expect, test } from "vitest";
import { judgeCheck } from "../../src/harness/verdict/check.ts";

const OBSERVED = { states: { unpaid: new Set(), paid: new Set() } };

/** The verdict on one request and its order. `effects` is left out where there is no probe. */
function reportOn({ wanted, status, effects, history, flagged = {}, terms, record, ...more }) {
  const { explainedBy, askedGateway = false, isBelieved = effects !== undefined, fatalError } = more;
  const answer = { status, acknowledged: status >= 200 && status < 300, body: "", fatalError };
  const after = { label: "it", wanted, request: { headers: {}, body: "" }, answer, explainedBy, askedGateway };
  const order = {
    history: history ?? [wanted === "forged" ? "forged" : "paid"],
    readings: effects === undefined ? [] : [{ counts: { effects } }],
    after,
    isBelieved,
    explainedBy,
  };
  return judgeCheck(
    { id: "this", consequence: "", fix: "", ...terms },
    { warnsOnly: false, wasLimited: false, exchanges: [after], orders: [order], violations: [], unmet: [], ...record },
    { observed: effects === undefined ? undefined : OBSERVED, flagged: new Map(Object.entries(flagged)), command: "" },
  );
}

const verdictOn = (seen) => reportOn(seen).verdict;

test.each([
  ["pass", { wanted: "accepted", status: 200, effects: 1 }],
  ["pass", { wanted: "accepted", status: 200 }],
  ["fail", { wanted: "accepted", status: 200, effects: 0 }],
  ["fail", { wanted: "accepted", status: 200, effects: 2 }],
  ["fail", { wanted: "accepted", status: 500, effects: 1 }],
  ["fail", { wanted: "accepted", status: 200, effects: 1, fatalError: "Fatal error" }],
  ["warn", { wanted: "accepted", status: 200, effects: 2, record: { warnsOnly: true } }],
  ["pass", { wanted: "forged", status: 401, effects: 0 }],
  ["pass", { wanted: "forged", status: 401 }],
  ["fail", { wanted: "forged", status: 401, effects: 1 }],
  ["fail", { wanted: "forged", status: 200 }],
  ["warn", { wanted: "forged", status: 200, effects: 0 }],
  ["warn", { wanted: "forged", status: 500, effects: 0 }],
  ["pass", { wanted: "forged", status: 200, effects: 0, askedGateway: true }],
  ["fail", { wanted: "forged", status: 200, askedGateway: true }],
  ["pass", { wanted: "no_error", status: 404, effects: 0, history: [] }],
  ["warn", { wanted: "no_error", status: 500, effects: 0, history: [] }],
  ["skip", { wanted: "accepted", status: 200, terms: { passesOnEffects: true } }],
  ["skip", { wanted: "accepted", status: 200, effects: 0, isBelieved: false, terms: { passesOnEffects: true } }],
  ["fail", { wanted: "accepted", status: 200, effects: 2, isBelieved: false }],
  ["skip", { wanted: "accepted", status: 429, effects: 0, record: { wasLimited: true } }],
  ["fail", { wanted: "forged", status: 429, effects: 1, record: { wasLimited: true } }],
])("it is a %s for %j", (verdict, seen) => {
  expect(verdictOn(seen)).toBe(verdict);
});

test.each([
  ["failure", "fail", "skip"],
  ["failure", "warn", "fail"],
  ["failure", undefined, "fail"],
  ["warning", "fail", "skip"],
  ["warning", "warn", "skip"],
  ["warning", undefined, "warn"],
])("a %s whose possible cause is flagged as %s is a %s", (own, cause, verdict) => {
  const effects = own === "failure" ? 1 : 0;
  const flagged = cause ? { cause: { verdict: cause } } : {};
  expect(verdictOn({ wanted: "forged", status: 200, effects, explainedBy: "cause", flagged })).toBe(verdict);
});

test("a check doesn't explain itself away", () => {
  const seen = {
    wanted: "forged",
    status: 200,
    effects: 1,
    explainedBy: "this",
    flagged: { this: { verdict: "fail" } },
  };
  expect(verdictOn(seen)).toBe("fail");
});

test.each([
  [2, "cause"],
  [0, undefined],
])("with %d effects, a check that may follow from a doubling follows from %s", (effects, root) => {
  const flagged = { cause: { verdict: "fail", harm: "doubled" } };
  const report = reportOn({ wanted: "accepted", status: 200, effects, flagged, terms: { followsFrom: ["cause"] } });
  expect([report.verdict, report.follows_from]).toEqual(["fail", root]);
});

test.each([
  [{ wanted: "forged", status: 401, effects: 0 }, "It refused 1 forgery with 401, and fulfilled nothing for it."],
  [
    { wanted: "forged", status: 200, effects: 0, askedGateway: true },
    "It ignored 1 forgery, and fulfilled nothing for it.",
  ],
  [{ wanted: "accepted", status: 200, effects: 1 }, "It answered 200, and fulfilled the order once."],
])("a pass of %j reads as one", (seen, detail) => {
  expect(reportOn(seen).detail).toBe(detail);
});
