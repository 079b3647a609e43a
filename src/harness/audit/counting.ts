import type { EffectWatcher, Watched } from "../app/effects.ts";
import type { OpenOrder } from "../app/open-order.ts";
import { isTaken } from "../app/requests.ts";
import type { Trial } from "./trial.ts";

/** Reads the orders of these trials in one wait, and notes the readings on their rules. False when the queue is stuck. */
export async function countOrders(watcher: EffectWatcher, trials: Trial[], genuine: OpenOrder): Promise<boolean> {
  const all = trials.flatMap(({ effectRules }) => effectRules);
  for (const rule of all) rule.isBelieved = rule.isFinal && rule.reading !== undefined;
  const rules = all.filter(({ isFinal }) => !isFinal);
  // What the probe says of a plain paid order by now is what "paid" looks like by now.
  if (watcher.knowsPaidState) watcher.notePaid(await watcher.probe.readAll([genuine]).catch(() => []));
  const watched = rules.map((rule): Watched => {
    const isComing = rule.times === 1 && isTaken(rule.after.answer) && !rule.wasFulfilled;
    return { ...rule.order, isAwaited: isComing ? ({ effects }) => effects === 0 : undefined };
  });
  const { readings, doubt } = await watcher.observe(watched);
  for (const [index, rule] of rules.entries()) {
    const reading = readings[index];
    // A check may have read it already, at a moment that this one can't see.
    if (reading && reading.effects >= (rule.reading?.effects ?? 0)) rule.reading = reading;
    rule.isBelieved = doubt === undefined;
  }
  return doubt === undefined;
}

/** A queue that is stuck loses every later payment. That is one finding, at the place where payments stopped. */
export function blameStuckQueue(trials: Trial[]): void {
  const paid = trials.flatMap((trial) =>
    trial.effectRules
      .filter(({ times, after }) => times === 1 && after.answer.acknowledged)
      .map((rule) => ({ trial, rule })),
  );
  const lastWorking = paid.findLastIndex(({ rule }) => rule.reading?.effects);
  const culprit = paid[lastWorking + 1]?.trial ?? trials.at(-1);
  const since = paid[lastWorking]?.trial.id ?? trials[0]?.id;
  const what = `By the end of this check, genuine payments had stopped taking effect. A request of ${since} or a later check has stuck the application's queue.`;
  if (culprit && !culprit.wasLimited) culprit.violations.push({ verdict: "fail", exchange: undefined, what });
}
