// Searches subscribers' histories for one after which access, the plan or the effects are wrong.

import { counted } from "../../../shared/text.ts";
import { stopwatchMs } from "../../../shared/timers.ts";
import type { TestContext } from "../../run/context.ts";
import { replayCommand } from "../../run/repeat.ts";
import { asWritten, type History, type MoveName } from "../../run/subscribers/history.ts";
import { lessonsOf } from "../../run/subscribers/learn.ts";
import { subscriptionsOf } from "../../run/subscribers/signing-up.ts";
import { historyLines, type Outcome, type Trials, told } from "../../run/subscribers/trials.ts";
import { HARMS } from "../../verdict/harm.ts";
import { concluded, nothingFound } from "../outcome.ts";
import type { ExploreFailure, ExploreResult, SubscriberCoverage } from "../result.ts";
import { playsToShow, saveScenario } from "../save.ts";
import type { SearchChoices } from "../search.ts";
import { histories } from "./generate.ts";
import { shrinkHistory } from "./shrink.ts";

const IN_COHORT = 40;
const REPEATS = 10;

function cover(covered: SubscriberCoverage, history: History): void {
  const count = (...names: MoveName[]) => history.filter((move) => names.includes(move.do)).length;
  covered.subscribers++;
  covered.renewals += count("renew", "recover", "pay");
  covered.failed_renewals += count("fail");
  covered.plan_changes += count("change", "change_unbilled");
  covered.cancels += count("cancel_later", "cancel_on_date", "cancel_now");
  covered.comebacks += Math.max(0, count("subscribe") - 1);
}

async function investigate(
  trials: Trials,
  found: Outcome,
  choices: SearchChoices,
): Promise<Omit<ExploreFailure, "after_ms">> {
  const kind = found.flaw?.kind ?? "locked-out";
  trials.context.settings.onProgress?.(`Search: shrinking a history that ends ${kind}`);
  const { best, isSmallest: minimal } = await shrinkHistory(trials, found, choices.shrinkMs);
  const again = await trials.play(Array(REPEATS).fill({ history: best.history }));
  const reproduced = again.filter(({ flaw }) => flaw?.kind === kind).length;
  const [summary, repeat] = [told(best), playsToShow(reproduced, REPEATS)];
  const scenario = {
    name: `A subscriber's history that ends ${kind}`,
    needs: ["subscriptions"],
    ...(repeat > 1 && { repeat }),
    steps: [{ subscriber: asWritten(best.history) }],
  };
  const file = saveScenario(choices.out, `${kind}-seed-${choices.seed}`, scenario);
  return {
    kind,
    summary,
    file,
    steps: best.history.length,
    reproduced,
    repeats: REPEATS,
    minimal,
    replay: replayCommand(choices.command, file),
    ...HARMS[kind],
    follows_from: [...trials.context.known.failed].find(([, harm]) => harm === kind)?.[0],
    detail: [],
    history: historyLines(best),
  };
}

async function searchInto(
  result: ExploreResult,
  covered: SubscriberCoverage,
  context: TestContext,
  choices: SearchChoices,
  elapsedMs: () => number,
): Promise<void> {
  const { seed, histories: runs = choices.runs ?? Infinity, forMs = Infinity, skip, bail } = choices;
  await context.faults.heal();
  const { trials, works, pilot } = await lessonsOf(context);
  if (!works) {
    result.failures.push({
      ...(await investigate(trials, pilot, { ...choices, shrinkMs: 0 })),
      minimal: true,
      after_ms: elapsedMs(),
    });
    result.stopped = `Even a plain signup gives no access, so no history was searched. "${choices.command} --only signup" looks for the cause.`;
    return;
  }
  const drawn = histories(seed, { norms: trials.norms, testing: subscriptionsOf(context).testing, skip });
  const giveUpAt = stopwatchMs() + forMs;
  const kinds = new Set<string>();
  for (let played = 0; played < runs && stopwatchMs() < giveUpAt && !(bail && kinds.size > 0); played += IN_COHORT) {
    context.settings.onProgress?.(
      `Search: ${counted(covered.subscribers, "subscriber")}, ${counted(kinds.size, "failure")}, seed ${seed}`,
    );
    // Lets go of the last cohort's events and payments.
    context.internals.startOver();
    const outcomes = await trials.play(
      Array.from({ length: Math.min(IN_COHORT, runs - played) }, () => ({ history: drawn.next().value })),
    );
    for (const outcome of outcomes.filter(({ subscriber }) => !subscriber.missed)) {
      cover(covered, outcome.history);
      result.runs++;
      if (!outcome.flaw || kinds.has(outcome.flaw.kind) || (bail && kinds.size > 0)) continue;
      kinds.add(outcome.flaw.kind);
      result.failures.push({ ...(await investigate(trials, outcome, choices)), after_ms: elapsedMs() });
    }
    if (!trials.cohorts.isStuck) continue;
    result.error = { code: "stuck", message: "A later plain signup never got access, so the search ended." };
    return;
  }
}

/** Adds to what the search of orders has found, if there was one. */
export async function searchSubscribers(
  context: TestContext,
  choices: SearchChoices,
  ofOrders?: ExploreResult,
): Promise<ExploreResult> {
  const startedAt = stopwatchMs();
  const elapsedMs = () => Math.round(stopwatchMs() - startedAt) + (ofOrders?.duration_ms ?? 0);
  const covered = { subscribers: 0, renewals: 0, failed_renewals: 0, plan_changes: 0, cancels: 0, comebacks: 0 };
  const result = { ...(ofOrders ?? nothingFound(choices.seed)) };
  const whole = await concluded(context, result, searchInto(result, covered, context, choices, elapsedMs));
  return { ...whole, covered: { ...whole.covered, ...covered }, duration_ms: elapsedMs() };
}
