// A queue that is stuck loses every later payment. That is one finding, at the place where payments stopped.

import { HARMS } from "../verdict/harm.ts";
import { effectsOwed, isFulfilled } from "../verdict/judge.ts";
import type { Exchange } from "../verdict/record.ts";
import type { CheckRun } from "./check-run.ts";

const sentAt = ({ answer }: Exchange) => answer.startedAt ?? 0;
const wasAcknowledged = ({ answer }: Exchange) => answer.acknowledged;

const paidAt = (runs: CheckRun[], tookEffect: boolean) =>
  runs
    .flatMap(({ orders }) => orders)
    .filter(({ history, after }) => effectsOwed(history) > 0 && wasAcknowledged(after))
    .filter(({ readings }) => isFulfilled(readings.at(-1)) === tookEffect)
    .map(({ after }) => sentAt(after));

/** The checks with a request that was acknowledged between the last payment that took effect and the next that didn't. */
function suspectsAmong(runs: CheckRun[]): CheckRun[] {
  // Where an order has had several requests, its last one doesn't say when it was fulfilled.
  const plain = runs.filter(({ exchanges, orders }) => exchanges.filter(wasAcknowledged).length <= orders.length);
  const from = Math.max(0, ...paidAt(plain, true));
  const until = Math.min(...paidAt(runs, false).filter((at) => at > from));
  const isSuspect = (each: Exchange) => wasAcknowledged(each) && sentAt(each) > from && sentAt(each) <= until;
  return runs.filter(({ exchanges }) => exchanges.some(isSuspect));
}

export function blameStuckQueue(runs: CheckRun[]): void {
  const [first = runs.at(-1), ...others] = suspectsAmong(runs);
  if (!first) return;
  const ids = others.map(({ id }) => id);
  const whose = new Intl.ListFormat("en", { type: "disjunction" }).format([first.id, ...ids]);
  const violation = {
    verdict: "fail",
    harm: "stuck",
    exchange: undefined,
    what: `Genuine payments stopped taking effect after a request of ${whose}.`,
    consequence: HARMS.stuck.consequence,
    fix: "Look for a job that keeps failing at the head of the queue, or a lock that is never released. Set a failing job aside, so that those behind it still run.",
  } as const;
  first.goesWith = ids;
  first.violations.push(violation);
  for (const run of others) run.violations.push({ ...violation, explainedBy: first.id });
}
