import { HookladderError, interruption } from "../../shared/errors.ts";
import { formatSpan } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { whyGone } from "../app/alive.ts";
import type { Observation } from "../observe/effects.ts";
import { perform } from "./actions.ts";
import { effectsClaimed, letCatchUp, observe } from "./expect-effects.ts";
import { judgeLog } from "./expect-log.ts";
import { orderAhead } from "./paying.ts";
import { reconcile } from "./reconcile.ts";
import { replay } from "./replay.ts";
import type { CheckResult, Judgement } from "./result.ts";
import { actionOf, type Expectation, type Step } from "./schema.ts";
import { BOOKS_WERE_OFF, type ScenarioState } from "./state.ts";
import { judgeSubscriber, judgeSubscription } from "./subscribing.ts";

type Titled = Omit<CheckResult, "line">;

const isRefusal = (error: unknown): error is HookladderError =>
  error instanceof HookladderError && error.status >= 400 && error.status < 500;

const masked = ({ context }: ScenarioState, result: Titled) => context.environment.masker.masked(result);

function titleOf({ endpoint, payment, event, mode, ...asserted }: Expectation): string {
  const subject = [endpoint, payment, event, mode].filter(Boolean).join(", ") || "every delivery";
  const claims = Object.entries(asserted).map(([key, value]) => {
    if (key === "delivered_after") return `${key} ${formatSpan(Number(value))}`;
    return `${key} ${value instanceof Object ? Object.values(value).join(" ") : value}`;
  });
  return `${subject}: ${claims.join(", ")}`;
}

/** Effects are checks of their own, so that skipping them hides nothing that the log did show. */
async function judgeExpectation(play: ScenarioState, expectation: Expectation): Promise<Titled[]> {
  const { effects, state, forwarded, ...onLog } = expectation;
  const { endpoint, payment, event, mode, ...logClaims } = onLog;
  const selection = { endpoint, payment, event, mode };
  const selected = await play.select(selection);
  const results: Titled[] = [];
  if (Object.keys(logClaims).length > 0)
    results.push({ title: titleOf(onLog), ...(await judgeLog(play, selected, onLog)) });
  const { watched, isAllReal, judge } = effectsClaimed(play, selected, { effects, state, forwarded });
  const titled = async (seen: Observation | undefined) =>
    (await judge(seen)).map(([claim, judgement]) => ({ title: titleOf({ ...selection, ...claim }), ...judgement }));
  const last = play.scenario.placed.at(-1);
  if (!play.mayPutOff || last?.step.expect !== expectation || !isAllReal || watched.length === 0)
    return [...results, ...(await titled(await observe(play, watched)))];
  const line = play.scenario.file.lineOf(last.path);
  play.putOff = {
    watched,
    judge: async (seen) => (await titled(seen)).map((each) => ({ line, ...masked(play, each) })),
  };
  return results;
}

function judgeRefusal(expected: string | undefined, refusal: HookladderError | undefined): Judgement {
  if (refusal?.code === expected) return { verdict: "pass" };
  const happened = refusal ? `It was refused with ${refusal.code}: ${refusal.message}` : "It was accepted.";
  const message = expected ? `${happened} Expected the refusal ${expected}.` : happened;
  return { verdict: "fail", message, expected: expected ?? "accepted", actual: refusal?.code ?? "accepted" };
}

async function judgeHook(play: ScenarioState, hook: string): Promise<Judgement> {
  if (play.wereBooksOff && hook === play.context.settings.app.invariant)
    return { verdict: "skip", message: BOOKS_WERE_OFF };
  const doubt = await letCatchUp(play);
  const { failure } = await play.context.hooks.run("check", hook);
  const harm = hook === play.context.settings.app.invariant ? "invariant" : undefined;
  if (failure) return { verdict: "fail", harm, message: failure };
  return doubt ? { verdict: "skip", message: doubt } : { verdict: "pass" };
}

const isAssertion = (step: Step) =>
  ["expect", "expect_subscription", "subscriber", "check", "reconcile", "replay"].includes(actionOf(step));

const titleOfStep = (step: Step) =>
  step.expect
    ? titleOf(step.expect)
    : step.check
      ? `check ${step.check}`
      : step.replay
        ? `replay ${step.replay.file}`
        : actionOf(step);

async function playStep(play: ScenarioState, step: Step, index: number): Promise<Titled[]> {
  const name = actionOf(step);
  if (name === "expect") return judgeExpectation(play, step.expect as Expectation);
  if (name === "expect_subscription") return step[name] ? [await judgeSubscription(play, step[name])] : [];
  if (name === "subscriber") return step[name] ? [await judgeSubscriber(play, step[name])] : [];
  if (name === "check") return [{ title: titleOfStep(step), ...(await judgeHook(play, step.check ?? "")) }];
  if (name === "replay") return step.replay ? [{ title: titleOfStep(step), ...(await replay(play, step.replay)) }] : [];
  if (name === "reconcile") return [{ title: name, ...(await reconcile(play, step.reconcile?.after)) }];
  await orderAhead(play, index);
  let refusal: HookladderError | undefined;
  await perform(play, name, step).catch((error) => {
    if (!isRefusal(error)) throw error;
    refusal = error;
  });
  const next = play.scenario.placed[index + 1]?.step;
  play.isHurried = step.wait === false && !refusal && next !== undefined && !isAssertion(next);
  if (play.isHurried) return [];
  play.stepEnds[index] = await play.quiesce(name === "pay" || name === "settle" ? play.scenario.pace : 0);
  if (!step.refused && !refusal) return [];
  return [
    { title: step.refused ? `${name} is refused with ${step.refused}` : name, ...judgeRefusal(step.refused, refusal) },
  ];
}

/** A handler that has died by itself explains whatever else went wrong. One that a command may have stopped doesn't. */
async function deathOf(
  { context, outline, bindings }: ScenarioState,
  wentWrong: boolean,
  wasCut = false,
): Promise<Judgement | undefined> {
  if (context.faults.isSupervised()) return undefined;
  if (!context.app?.death && (!wentWrong || (context.app ? !context.app.isStarted : context.faults.outage.isApplied())))
    return undefined;
  if (!context.app && outline.runsCommands) return undefined;
  for (const handler of context.handlers.values()) {
    const gone = bindings.targets.get(handler.name) === handler.url && (await whyGone(context, handler, { wasCut }));
    if (gone)
      return {
        verdict: "fail",
        harm: "died",
        message: `During this step or just before it, ${gone}.`,
        handler_lost: true,
        output: context.app?.lastLines(),
      };
  }
  return undefined;
}

async function playAndExplain(
  play: ScenarioState,
  step: Step,
  index: number,
  isFinal: boolean,
): Promise<{ results: Titled[]; stops: boolean }> {
  const { context } = play;
  const title = titleOfStep(step);
  // A step that stops or starts the application would hide that it had died.
  const earlierDeath = isFinal ? undefined : await deathOf(play, false);
  if (earlierDeath) return { results: [{ title, ...earlierDeath }], stops: true };
  const { unanswered } = context.traffic;
  const results = await playStep(play, step, index).catch((error): Titled[] => {
    if (!(error instanceof HookladderError)) throw error;
    // It has started just so before, so it is what the steps left behind that keeps it down.
    if (error.code === "app_exited" && !(step.start ?? step.restart)?.env && !context.faults.outage.isApplied())
      return [
        {
          title,
          verdict: "fail",
          harm: "died",
          message: "The application exited when it was started again.",
          handler_lost: true,
          output: context.app?.lastLines(),
        },
      ];
    const hint =
      context.app?.isStarted === false && error.code === "command_failed"
        ? " The application is stopped; add a start step before this one."
        : "";
    return [{ title, verdict: "error", message: error.message + hint }];
  });
  if (context.waiting.signal.aborted)
    return { results: [{ title, verdict: "error", message: interruption().message }], stops: true };
  const has = (wanted: Titled["verdict"]) => results.some(({ verdict }) => verdict === wanted);
  // A request that is cut is heard of before the exit that cut it.
  const wasCut = context.app !== undefined && step.wait !== false && context.traffic.unanswered > unanswered;
  const death = await deathOf(play, wasCut || results.some(({ verdict }) => verdict !== "pass"), wasCut);
  if (death) return { results: [{ title, ...death }], stops: true };
  return { results, stops: has("error") || (has("fail") && !isAssertion(step)) };
}

/**
 * Plays the steps in order. A failed expectation doesn't stop them; a step that didn't do as written does. Nothing
 * stops the steps of `finally`.
 */
export async function playSteps(play: ScenarioState): Promise<CheckResult[]> {
  const { placed, file } = play.scenario;
  const checks: CheckResult[] = [];
  let stoppedAt: number | undefined;
  for (const [index, { step, path }] of placed.entries()) {
    const line = file.lineOf(path);
    const isFinal = path[0] === "finally";
    if (!isFinal && stoppedAt !== undefined) {
      if (isAssertion(step) || step.refused)
        checks.push({
          line,
          title: titleOfStep(step),
          verdict: "skip",
          message: `The scenario stopped at line ${stoppedAt}.`,
        });
      continue;
    }
    const startedAt = stopwatchMs();
    const { journal } = play.context.settings;
    journal?.note("step", [titleOfStep(step), step.fault?.kind].filter(Boolean).join(": "));
    const once = () => playAndExplain(play, step, index, isFinal);
    const { results, stops } = await (isFinal ? play.context.waiting.undisturbed(once) : once());
    const duration_ms = Math.round((stopwatchMs() - startedAt) / results.length);
    for (const result of results) {
      const logged = result.verdict === "fail" ? (play.context.app?.output.scenarioLines() ?? []) : [];
      checks.push({ line, ...(logged.length > 0 && { output: logged }), ...masked(play, result), duration_ms });
    }
    for (const { verdict, message = "" } of results) if (verdict === "fail") journal?.note("failure", message);
    if (stops) stoppedAt = line;
  }
  const crash = placed.findLast(({ step }) => step.fault?.kind === "crash");
  if (crash && play.context.faults.kill.isArmed && stoppedAt === undefined) {
    checks.push({
      line: file.lineOf(crash.path),
      title: "the crash",
      verdict: "fail",
      message: "It never went off: no delivery reached the application after this step.",
    });
  }
  return checks.length > 0 || play.putOff
    ? checks
    : [{ line: 1, title: "expectations", verdict: "skip", message: "The scenario has none, so it shows nothing." }];
}
