import { existsSync } from "node:fs";
import type { Timeline } from "../../control/report.ts";
import { HookladderError, interruption } from "../../shared/errors.ts";
import { counted, excerpt } from "../../shared/text.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { waitForHandler } from "../app/alive.ts";
import { fulfilmentUnchecked, sellsOnlySubscriptions } from "../app/settings.ts";
import { requireLocal } from "../network/locality.ts";
import { imbalance } from "../observe/invariant.ts";
import { NO_CALLS } from "../report/calls.ts";
import { catchAllCause } from "../run/catch-all.ts";
import { callsOf, type TestContext } from "../run/context.ts";
import { replayCommand } from "../run/repeat.ts";
import { warmUp } from "../run/starting.ts";
import { HARMS } from "../verdict/harm.ts";
import { watchArrivals } from "./arrivals.ts";
import { type Bindings, realUrlOf, secretOf, usesRealHandler } from "./bindings.ts";
import { causeOf } from "./causes.ts";
import type { Scenario } from "./load.ts";
import { outlineOf } from "./outline.ts";
import { playSteps } from "./play.ts";
import { isWorthPuttingOff, judgePutOff, type PutOff } from "./put-off.ts";
import { requireCaptures } from "./replay.ts";
import type { CheckResult, RunResult, ScenarioResult } from "./result.ts";
import { ScenarioState } from "./state.ts";

interface Played {
  scenario: Scenario;
  checks: CheckResult[];
  putOff: PutOff | undefined;
  timeline: Timeline | undefined;
  duration_ms: number;
}

const WORST_FIRST = ["error", "fail", "skip", "pass"] as const;

/** Every URL that a scenario may send to, checked before anything is sent. */
async function requireAllLocal(context: TestContext, scenarios: Scenario[], bindings: Bindings): Promise<void> {
  const urls = scenarios.flatMap(({ specs, placed }) => [
    ...[...specs].map(([name, spec]) => realUrlOf(name, spec, bindings)),
    ...placed.map(({ step }) => step.update?.url),
  ]);
  // A name in a file may fail to resolve on purpose.
  for (const url of new Set(urls)) if (url && !context.settings.app.allow_remote) await requireLocal(url, true);
}

/** Waits for the real handlers, and warms them up. Gives the reason if one turns out to be no handler. */
async function meetHandlers(
  { context, scenario, bindings }: ScenarioState,
  met: Set<string>,
): Promise<string | undefined> {
  const waitMs = context.settings.app.wait ?? 0;
  // Unless told to wait, a URL in the file may be down on purpose, and an `exec` step may be what starts a target.
  const startsItself =
    !context.handlers.home && scenario.steps.some(({ exec }) => exec) && (waitMs === 0 || scenario.steps[0]?.exec);
  for (const [name, spec] of scenario.specs) {
    const url = realUrlOf(name, spec, bindings);
    const isTarget = bindings.targets.has(name);
    if (!url || !(isTarget || waitMs > 0) || met.has(url) || startsItself) continue;
    met.add(url);
    if (!context.app || url !== context.handlers.home?.url) await waitForHandler(context, url, waitMs);
    const secret = secretOf(name, spec, bindings);
    if (!secret || !isTarget) continue;
    const handler = { name, url, secret, mode: spec.mode ?? context.handlers.mode, formerSecrets: [] };
    context.handlers.set(name, handler);
    const first = await warmUp(context, handler);
    const cause = first && (await catchAllCause(context, handler, first.answer));
    // A real handler may answer with a page, and at any path.
    if (cause && (await context.effects?.unfulfilledAfter([first.order], context.settings.app.settle))?.length !== 0)
      return cause;
  }
  return undefined;
}

async function addEndpoints(play: ScenarioState): Promise<void> {
  const { endpoints, file } = play.scenario;
  for (const [name, spec] of Object.entries(endpoints ?? {})) {
    await play.addEndpoint(name, spec).catch((error) => {
      if (!(error instanceof HookladderError) || error.status >= 500) throw error;
      throw file.refuse([{ path: ["endpoints", name], cause: error.message, isKey: true }]);
    });
  }
}

/** `met` has the URLs of the handlers that have been warmed up. */
export async function playScenario(play: ScenarioState, met: Set<string>): Promise<CheckResult[]> {
  const { context, scenario } = play;
  const { journal } = context.settings;
  if (scenario.notApplicable)
    return [{ line: 1, title: "the scenario", verdict: "n/a", message: scenario.notApplicable }];
  try {
    await context.faults.heal();
    play.timeline = journal?.begin();
    const message = await meetHandlers(play, met);
    if (message) return [{ line: 1, title: "the handler", verdict: "fail", harm: "lost", message, handler_lost: true }];
    context.handlers.clear();
    play.timeline = journal?.begin();
    context.app?.output.beginScenario();
    await context.learning?.ledger.carryOver({ keepsDrift: play.isAfterPutOff });
    context.internals.startOver(scenario.start);
    await addEndpoints(play);
    const stopWatching = watchArrivals(play);
    const checks = await playSteps(play).finally(stopWatching);
    await context.sender.sharedServer?.copyLog();
    return checks;
  } catch (error) {
    if (!context.waiting.wasInterrupted) throw error;
    return [{ line: 1, title: "the scenario", verdict: "error", message: interruption().message }];
  } finally {
    journal?.end();
    for (const { external_id, name } of play.made) if (name) play.timeline?.names.set(external_id, name);
    await play.close();
  }
}

async function playRepeatedly(
  context: TestContext,
  scenario: Scenario,
  bindings: Bindings,
  met: Set<string>,
  sharing: Pick<ScenarioState, "mayPutOff" | "isAfterPutOff">,
): Promise<Played> {
  const [{ repeat = 1 }, startedAt] = [scenario, stopwatchMs()];
  for (let round = 1; ; round++) {
    const play = Object.assign(new ScenarioState(context, scenario, bindings), sharing);
    const { invariant } = context.settings.app;
    if (
      !scenario.notApplicable &&
      scenario.placed.some(({ step }) => step.reconcile ?? (step.check && step.check === invariant))
    ) {
      await context.faults.heal();
      play.wereBooksOff = met.size + context.handlers.warmed.size > 0 && (await imbalance(context)) !== undefined;
    }
    const checks = await playScenario(play, met);
    const wrong = checks.find(({ verdict }) => verdict !== "pass");
    if (wrong?.verdict === "fail" && repeat > 1) wrong.title += ` (in play ${round} of ${repeat})`;
    if (!wrong && round < repeat) continue;
    const [{ putOff, timeline }, duration_ms] = [play, Math.round(stopwatchMs() - startedAt)];
    return { scenario, checks, putOff, timeline: (wrong ?? putOff) && timeline, duration_ms };
  }
}

function resultOf(context: TestContext, played: Played, late: CheckResult[], { command }: Bindings): ScenarioResult {
  const [{ scenario, duration_ms }, checks] = [played, [...played.checks, ...late]];
  const verdict = WORST_FIRST.find((worst) => checks.some((check) => check.verdict === worst)) ?? "n/a";
  const result: ScenarioResult = { name: scenario.name, file: scenario.file.path, verdict, duration_ms, checks };
  if (verdict !== "fail") return result;
  const { harm = "unexpected" } = checks.find((check) => check.verdict === "fail") ?? {};
  const repeat = command && existsSync(result.file) ? replayCommand(command, result.file) : undefined;
  return { ...result, harm, ...HARMS[harm], repeat, follows_from: causeOf(context, scenario, harm) };
}

/** Plays each scenario on the run's simulator, started over. One that can't be run ends the run, as the rest would fare no better. */
export async function runScenarios(
  context: TestContext,
  scenarios: Scenario[],
  bindings: Bindings,
  onResult?: (result: ScenarioResult) => void,
): Promise<RunResult> {
  const playable = scenarios.filter(({ notApplicable }) => !notApplicable);
  await requireCaptures(playable);
  await requireAllLocal(context, playable, bindings);
  const met = new Set<string>();
  const results: ScenarioResult[] = [];
  const unjudged: Played[] = [];
  async function conclude(): Promise<void> {
    const late = await judgePutOff(
      context,
      unjudged.flatMap(({ putOff }) => putOff ?? []),
    );
    for (const played of unjudged.splice(0)) {
      const result = resultOf(context, played, (played.putOff && late.shift()) ?? [], bindings);
      context.settings.journal?.keep(`scenario:${results.length}`, played.timeline);
      results.push(result);
      const { name, verdict, checks, follows_from } = result;
      const detail = checks.find((check) => check.verdict === verdict)?.message ?? "";
      context.settings.onVerdict?.({ name: excerpt(name), verdict, detail, follows_from });
      onResult?.(result);
    }
  }
  for (const [index, scenario] of scenarios.entries()) {
    context.settings.onProgress?.(`Scenarios: ${index + 1} of ${scenarios.length}, ${excerpt(scenario.name, 80)}`);
    const mayPutOff = isWorthPuttingOff(context) && outlineOf(scenario, bindings).isPlain;
    if (!mayPutOff) await conclude();
    const played = await playRepeatedly(context, scenario, bindings, met, {
      mayPutOff,
      isAfterPutOff: unjudged.length > 0,
    });
    unjudged.push(played);
    if (!played.putOff && !scenario.notApplicable) await conclude();
    // An application that has died is started again, but any other handler that is lost stays so.
    const isHandlerLost = !context.app?.death && played.checks.some(({ handler_lost }) => handler_lost);
    const hasError = played.checks.some(({ verdict }) => verdict === "error");
    if (hasError || isHandlerLost || context.waiting.wasInterrupted) break;
  }
  await conclude();

  const result = { ...summed(results, scenarios.length), ...callsOf(context) };
  const { counts, unchecked, unsimulated } = result;
  if (
    !context.effects &&
    !sellsOnlySubscriptions(context.settings) &&
    scenarios.some((scenario) => usesRealHandler(scenario, bindings))
  )
    unchecked.push(
      context.learning?.failure
        ? `Fulfilment was not checked. ${context.learning.failure.what}`
        : fulfilmentUnchecked(context.settings),
    );
  result.ok =
    counts.fail + counts.error === 0 && !(bindings.strict && counts.skip + unchecked.length + unsimulated.length > 0);
  return context.waiting.wasInterrupted ? { ...result, ok: false, interrupted: true } : result;
}

/** Of a run that may have been cut short, and so is not yet called ok. */
export function summed(scenarios: ScenarioResult[], planned: number): RunResult {
  const counts = { pass: 0, fail: 0, skip: 0, error: 0, "n/a": 0 };
  for (const { verdict } of scenarios.flatMap(({ checks }) => checks)) counts[verdict]++;
  const left = planned - scenarios.length;
  return {
    ...NO_CALLS,
    ok: false,
    counts,
    scenarios,
    unchecked: left > 0 ? [`${counted(left, "more scenario")} didn't run.`] : [],
  };
}
