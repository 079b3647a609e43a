import fc from "fast-check";
import { expect, test } from "vitest";
import { gatewayNames, loadGateway } from "../../src/gateways/list.ts";
import { schedules } from "../../src/harness/explore/generate.ts";
import { scenarioOf, scriptOf } from "../../src/harness/explore/script.ts";
import { shrink } from "../../src/harness/explore/shrink.ts";
import { tour } from "../../src/harness/explore/tour.ts";
import { loadScenario } from "../../src/harness/scenario/load.ts";

const EVERYTHING =
  "lapses methods late-payments second-attempts duplicates lost-acks resends new-ids delays overlaps kills restarts outages api-faults".split(
    " ",
  );
const kasera = await loadGateway();
const written = (moves, gateway = kasera, repairsByRequest = true) => scriptOf(moves, { gateway, repairsByRequest });
const stepsOf = (...given) => written(...given).lines.map(({ step }) => step);

function drawn(seed, count, usable = EVERYTHING, gateway = kasera) {
  const all = schedules(seed, gateway, usable);
  return Array.from({ length: count }, () => all.next().value);
}

test("a seed fixes the schedules", () => {
  expect(drawn(5, 50)).toEqual(drawn(5, 50));
  expect(drawn(6, 1)).not.toEqual(drawn(5, 1));
});

test("only what is usable is drawn", () => {
  const text = JSON.stringify(drawn(1, 300, ["resends"]).map((moves) => stepsOf(moves)));
  expect(text).toContain("resend");
  expect(text).not.toMatch(/kill|start|break|fault|outcome|new_id|settle|wait/);
});

test("the mix varies: some schedules are mostly duplicates, and some have several kills", () => {
  const all = drawn(1, 500);
  const count = (moves, kinds) =>
    moves.filter((move) => kinds.includes(move.do) || kinds.includes(move.fault?.kind)).length;
  const shares = all.map((moves) => count(moves, ["resend", "duplicate", "lost_ack"]) / moves.length);
  expect([Math.min(...shares), Math.max(...shares) > 0.8]).toEqual([0, true]);
  expect(Math.max(...all.map((moves) => count(moves, ["kill", "crash"])))).toBeGreaterThan(2);
});

test.each(gatewayNames())("under %s the tour is a valid scenario with one restart and two outages", async (name) => {
  const gateway = await loadGateway(name);
  const script = written(tour(gateway, gateway.delivery.ladderMs, EVERYTHING, 8), gateway);
  const { steps } = loadScenario(scenarioOf(script, gateway), {}, { gateway, implicitEndpoint: "shop" });
  expect(["restart", "break", "kill"].map((action) => steps.filter((step) => action in step).length)).toEqual([
    1, 2, 0,
  ]);
});

test.each(gatewayNames())("any part of a schedule is a valid scenario under %s", async (name) => {
  const gateway = await loadGateway(name);
  const parts = fc.constantFrom(...drawn(3, 200, EVERYTHING, gateway)).chain((moves) => fc.subarray(moves));
  const property = fc.property(parts, (moves) => {
    const script = written(moves, gateway);
    const { steps, notApplicable } = loadScenario(
      scenarioOf(script, gateway),
      {},
      { gateway, implicitEndpoint: "shop" },
    );
    expect([steps.length, notApplicable]).toEqual([script.lines.length, undefined]);
    expect(written(script.moves, gateway).lines).toEqual(script.lines);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each([
  [
    "stripe",
    [
      { do: "end", outcome: "expired" },
      { do: "end", outcome: "succeeded" },
    ],
    1,
  ],
  [
    "stripe",
    [
      { do: "end", outcome: "failed" },
      { do: "end", outcome: "succeeded" },
      { do: "resend", outcome: "failed" },
    ],
    3,
  ],
  [
    "midtrans",
    [
      { do: "end", outcome: "failed" },
      { do: "end", outcome: "succeeded" },
      { do: "resend", outcome: "failed" },
    ],
    2,
  ],
  [
    "midtrans",
    [
      { do: "end", outcome: "failed", fault: { kind: "lost_ack" } },
      { do: "end", outcome: "succeeded" },
    ],
    1,
  ],
])("under %s, of %j only %i moves are fair", async (name, moves, count) => {
  expect(
    written(
      moves.map((move) => ({ ...move, order: 0 })),
      await loadGateway(name),
    ).moves,
  ).toHaveLength(count);
});

test("an application is never started without a dependency that a command has to repair", () => {
  const moves = [{ do: "break" }, { do: "restart" }, { do: "recover" }];
  expect(stepsOf(moves, kasera, false)).toEqual(["break", "stop", "repair", "start", "heal", "reconcile"]);
  expect(stepsOf(moves, kasera, true)).toEqual(["break", "restart", "repair", "heal", "reconcile"]);
});

test("shrinking leaves only what the failure needs", async () => {
  const needs = (script) =>
    /"expired".*"(restart|kill)".*"settle"/.test(JSON.stringify(script.lines.map(({ step }) => step)));
  const failing = drawn(1, 2000)
    .map((moves) => written(moves))
    .filter(needs);
  expect(failing.length).toBeGreaterThan(10);
  for (let best of failing) {
    const fails = async (script) => needs(script) && Boolean(Object.assign(best, script));
    best = { ...best };
    expect(await shrink({ ...best }, { scriptOf: written, fails, isOver: () => false })).toBe(true);
    expect(best.moves.length).toBeLessThanOrEqual(4);
    expect(best.moves.filter(({ fault }) => fault)).toEqual([]);
  }
});

test("shrinking that runs out of time doesn't call its result minimal", async () => {
  const [moves] = drawn(1, 1);
  let plays = 0;
  const fails = async () => ++plays < 0;
  expect(await shrink(written(moves), { scriptOf: written, fails, isOver: () => plays === 1 })).toBe(false);
  expect(plays).toBe(1);
});
