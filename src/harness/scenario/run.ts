import type { Chapter } from "../../control/report.ts";
import { HookladderError, interruption } from "../../shared/errors.ts";
import { counted, excerpt } from "../../shared/text.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { catchAllCause } from "../app/catch-all.ts";
import { fulfilmentUnchecked } from "../app/settings.ts";
import type { Rig } from "../rig.ts";
import { watchArrivals } from "./arrivals.ts";
import type { Bindings } from "./bindings.ts";
import { realUrlOf, secretOf, usesRealHandler } from "./bindings.ts";
import type { Scenario } from "./load.ts";
import { playSteps } from "./play.ts";
import { requireCaptures } from "./replay.ts";
import type { CheckResult, RunResult, ScenarioResult } from "./result.ts";
import { Stage } from "./stage.ts";

const WORST_FIRST = ["error", "fail", "skip", "pass"] as const;

/** Every URL that a scenario may send to, checked before anything is sent. */
async function requireAllLocal(rig: Rig, scenarios: Scenario[], bindings: Bindings): Promise<void> {
  const urls = scenarios.flatMap(({ specs, placed }) => [
    ...[...specs].map(([name, spec]) => realUrlOf(name, spec, bindings)),
    ...placed.map(({ step }) => step.update?.url),
  ]);
  // A name in a file may fail to resolve on purpose.
  for (const url of new Set(urls)) if (url) await rig.requireLocal(url, true);
}

/** Waits for the real handlers, and warms them up. Gives the reason if one turns out to be no handler. */
async function meetHandlers({ rig, scenario, bindings }: Stage, met: Set<string>): Promise<string | undefined> {
  const waitMs = rig.settings.app.wait ?? 0;
  // Unless told to wait, a URL in the file may be down on purpose, and an `exec` step may be what starts a target.
  const startsItself =
    !rig.home && scenario.steps.some(({ exec }) => exec) && (waitMs === 0 || scenario.steps[0]?.exec);
  for (const [name, spec] of scenario.specs) {
    const url = realUrlOf(name, spec, bindings);
    const isTarget = bindings.targets.has(name);
    if (!url || !(isTarget || waitMs > 0) || met.has(url) || startsItself) continue;
    met.add(url);
    if (!rig.app || url !== rig.home?.url) await rig.waitFor(url, waitMs);
    const secret = secretOf(name, spec, bindings);
    if (!secret || !isTarget) continue;
    const handler = { name, url, secret, mode: spec.mode ?? rig.mode, formerSecrets: [] };
    rig.handlers.set(name, handler);
    const first = await rig.warmUp(handler);
    const cause = first && (await catchAllCause(rig, handler, first.answer));
    // A real handler may answer with a page, and at any path.
    if (cause && (await rig.effects?.unfulfilledAfter([first.order], rig.settings.app.settle))?.length !== 0)
      return cause;
  }
  return undefined;
}

async function addEndpoints(stage: Stage): Promise<void> {
  const { endpoints, file } = stage.scenario;
  for (const [name, spec] of Object.entries(endpoints ?? {})) {
    await stage.addEndpoint(name, spec).catch((error) => {
      if (!(error instanceof HookladderError) || error.status >= 500) throw error;
      throw file.refuse([{ path: ["endpoints", name], cause: error.message, isKey: true }]);
    });
  }
}

/** `met` has the URLs of the handlers that have been warmed up. */
export async function playScenario(stage: Stage, met: Set<string>): Promise<CheckResult[]> {
  const { rig, scenario } = stage;
  const { journal } = rig.settings;
  if (scenario.notApplicable)
    return [{ line: 1, title: "the scenario", verdict: "n/a", message: scenario.notApplicable }];
  try {
    await rig.heal();
    stage.chapter = journal?.begin();
    const message = await meetHandlers(stage, met);
    if (message) return [{ line: 1, title: "the handler", verdict: "fail", message, handler_lost: true }];
    rig.handlers.clear();
    stage.chapter = journal?.begin();
    rig.internals.startOver(scenario.start);
    await addEndpoints(stage);
    const stopWatching = watchArrivals(stage);
    const checks = await playSteps(stage).finally(stopWatching);
    await rig.mirror?.copyLog();
    return checks;
  } catch (error) {
    if (!rig.waiting.wasInterrupted) throw error;
    return [{ line: 1, title: "the scenario", verdict: "error", message: interruption().message }];
  } finally {
    journal?.end();
    for (const { external_id, name } of stage.made) if (name) stage.chapter?.names.set(external_id, name);
    await stage.close();
  }
}

async function playRepeatedly(
  rig: Rig,
  scenario: Scenario,
  bindings: Bindings,
  met: Set<string>,
): Promise<{ checks: CheckResult[]; chapter: Chapter | undefined }> {
  const { repeat = 1 } = scenario;
  for (let round = 1; ; round++) {
    const stage = new Stage(rig, scenario, bindings);
    const checks = await playScenario(stage, met);
    const wrong = checks.find(({ verdict }) => verdict !== "pass");
    if (wrong?.verdict === "fail" && repeat > 1) wrong.title += ` (in play ${round} of ${repeat})`;
    if (wrong || round === repeat) return { checks, chapter: wrong && stage.chapter };
  }
}

/** Plays each scenario on the rig's simulator, started over. One that can't be run ends the run, as the rest would fare no better. */
export async function runScenarios(
  rig: Rig,
  scenarios: Scenario[],
  bindings: Bindings,
  onResult?: (result: ScenarioResult) => void,
): Promise<RunResult> {
  const playable = scenarios.filter(({ notApplicable }) => !notApplicable);
  await requireCaptures(playable);
  await requireAllLocal(rig, playable, bindings);
  const met = new Set<string>();
  const results: ScenarioResult[] = [];
  for (const scenario of scenarios) {
    rig.settings.onProgress?.(`Scenarios: ${results.length + 1} of ${scenarios.length}, ${excerpt(scenario.name, 80)}`);
    const startedAt = stopwatchMs();
    const { checks, chapter } = await playRepeatedly(rig, scenario, bindings, met);
    rig.settings.journal?.keep(`scenario:${results.length}`, chapter);
    const verdict = WORST_FIRST.find((worst) => checks.some((check) => check.verdict === worst)) ?? "n/a";
    const result = {
      name: scenario.name,
      file: scenario.file.path,
      verdict,
      duration_ms: Math.round(stopwatchMs() - startedAt),
      checks,
    } as const;
    results.push(result);
    onResult?.(result);
    // An application that has died is started again, but any other handler that is lost stays so.
    const isHandlerLost = !rig.app?.death && checks.some(({ handler_lost }) => handler_lost);
    if (verdict === "error" || isHandlerLost || rig.waiting.wasInterrupted) break;
  }

  const result = summed(results, scenarios.length);
  const { counts, unchecked } = result;
  if (!rig.effects && scenarios.some((scenario) => usesRealHandler(scenario, bindings)))
    unchecked.push(fulfilmentUnchecked(rig.settings));
  result.ok = counts.fail + counts.error === 0 && !(bindings.strict && counts.skip + unchecked.length > 0);
  return rig.waiting.wasInterrupted ? { ...result, ok: false, interrupted: true } : result;
}

/** Of a run that may have been cut short, and so is not yet called ok. */
export function summed(scenarios: ScenarioResult[], planned: number): RunResult {
  const counts = { pass: 0, fail: 0, skip: 0, error: 0, "n/a": 0 };
  for (const { verdict } of scenarios.flatMap(({ checks }) => checks)) counts[verdict]++;
  const left = planned - scenarios.length;
  return { ok: false, counts, scenarios, unchecked: left > 0 ? [`${counted(left, "more scenario")} didn't run.`] : [] };
}
