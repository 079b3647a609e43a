import { HookladderError } from "../../shared/errors.ts";
import { counted } from "../../shared/text.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { startSimulator } from "../../simulator.ts";
import { FULFILMENT_UNCHECKED } from "../app/access.ts";
import { createOrderMaker, type OrderMaker } from "../app/orders.ts";
import { waitUntilListening } from "../app/reachable.ts";
import { type Bindings, checkBindings, realUrlOf, usesRealHandler } from "./bindings.ts";
import type { Scenario } from "./load.ts";
import { playSteps } from "./play.ts";
import type { RunResult, ScenarioResult } from "./result.ts";
import { Stage } from "./stage.ts";

const WORST_FIRST = ["error", "fail", "skip", "pass"] as const;

async function setUp(stage: Stage, awaited: Set<string>): Promise<void> {
  const { scenario, bindings } = stage;
  for (const [name, spec] of Object.entries(scenario.endpoints ?? {})) {
    await stage.addEndpoint(name, spec).catch((error) => {
      if (!(error instanceof HookladderError) || error.status >= 500) throw error;
      throw scenario.file.refuse([{ path: ["endpoints", name], cause: error.message, isKey: true }]);
    });
  }
  // Unless told to wait, a URL in the file may be down on purpose, and an `exec` step may be what starts a target.
  const startsItself = scenario.steps.some(({ exec }) => exec) && (bindings.waitMs === 0 || scenario.steps[0]?.exec);
  for (const [name, spec] of scenario.specs) {
    const url = realUrlOf(name, spec, bindings);
    const mustListen = bindings.waitMs > 0 || bindings.targets.has(name);
    if (!url || !mustListen || awaited.has(url) || startsItself) continue;
    await waitUntilListening(url, bindings.waitMs);
    awaited.add(url);
  }
}

async function runOne(
  scenario: Scenario,
  bindings: Bindings,
  makeOrder: OrderMaker | undefined,
  awaited: Set<string>,
): Promise<ScenarioResult> {
  const { name, file, notApplicable: message } = scenario;
  if (message)
    return {
      name,
      file: file.path,
      verdict: "n/a",
      duration_ms: 0,
      checks: [{ line: 1, title: "the scenario", verdict: "n/a", message }],
    };
  const startedAt = stopwatchMs();
  const sim = await startSimulator({ ...bindings.simulator, start_time: scenario.start, spacesRetries: true });
  const stage = new Stage(sim, scenario, bindings, makeOrder);
  try {
    await setUp(stage, awaited);
    const checks = await playSteps(stage);
    const verdict = WORST_FIRST.find((worst) => checks.some((check) => check.verdict === worst)) ?? "skip";
    return {
      name,
      file: file.path,
      verdict,
      duration_ms: Math.round(stopwatchMs() - startedAt),
      checks,
    };
  } finally {
    await stage.close();
  }
}

/** Runs each scenario on a fresh simulator. One that can't be run ends the run, as the rest would fare no better. */
export async function runScenarios(
  scenarios: Scenario[],
  bindings: Bindings,
  onResult: (result: ScenarioResult) => void,
): Promise<RunResult> {
  checkBindings(scenarios, bindings);
  const makeOrder = bindings.newOrder ? createOrderMaker(bindings.newOrder) : undefined;
  const awaited = new Set<string>();
  const results: ScenarioResult[] = [];
  for (const scenario of scenarios) {
    const result = await runOne(scenario, bindings, makeOrder, awaited);
    results.push(result);
    onResult(result);
    if (result.verdict === "error") break;
  }

  const counts = { pass: 0, fail: 0, skip: 0, error: 0, "n/a": 0 };
  for (const { verdict } of results.flatMap(({ checks }) => checks)) counts[verdict]++;
  const unchecked: string[] = [];
  if (results.length < scenarios.length)
    unchecked.push(`${counted(scenarios.length - results.length, "more scenario")} didn't run.`);
  if (!bindings.probe && scenarios.some((scenario) => usesRealHandler(scenario, bindings)))
    unchecked.push(FULFILMENT_UNCHECKED);
  const ok = counts.fail + counts.error === 0 && !(bindings.strict && counts.skip + unchecked.length > 0);
  return { ok, counts, scenarios: results, unchecked };
}
