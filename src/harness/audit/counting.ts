import { formatSpan } from "../../shared/time.ts";
import { hasProbe, settingName } from "../app/settings.ts";
import { awaitingEffect, type EffectWatcher } from "../observe/effects.ts";
import type { Drift } from "../observe/learned/books.ts";
import type { Parts } from "../run/context.ts";
import type { OpenOrder } from "../run/orders.ts";
import type { Observed } from "../verdict/check.ts";
import { effectsOf, effectsOwed, isFulfilled } from "../verdict/judge.ts";
import type { Violation } from "../verdict/record.ts";
import { isTaken } from "../verdict/reply.ts";
import type { CheckRun } from "./check-run.ts";

function waitInWords({ delayMs, limitMs }: EffectWatcher, waitedMs: number, { settings }: Parts<"settings">): string {
  const [waited, setting] = [`waited ${formatSpan(waitedMs)}`, settingName(settings, "effect_timeout")];
  if (delayMs > limitMs / 3) return `others took up to ${formatSpan(delayMs)}; if it is only slow, raise ${setting}`;
  return waitedMs < limitMs && !settings.app.effect_timeout
    ? `${waited}; if it can take longer, set ${setting}`
    : waited;
}

/** Reads the orders of these checks in one wait, and adds that to their records. False when the queue is stuck. */
export async function countOrders(watcher: EffectWatcher, runs: CheckRun[], genuine: OpenOrder): Promise<boolean> {
  const records = runs.flatMap(({ orders }) => orders);
  // What the probe says of a plain paid order by now is what "paid" looks like by now.
  const ofGenuine = watcher.readAll(watcher.knowsPaidState ? [genuine] : []).catch(() => []);
  const watched = records.map(({ order, history, after, readings }) => {
    const isComing = effectsOwed(history) > 0 && isTaken(after.answer) && !readings.some(isFulfilled);
    return isComing ? awaitingEffect(order) : order;
  });
  const circumstances = {
    isDisturbed: runs.some(({ check }) => check.disturbs),
    isKnownToBeLost: runs.every(({ check, context }) =>
      check.followsFrom?.some((id) => context.known.failed.get(id) === "lost"),
    ),
  };
  let { readings, doubt, waitedMs } = await watcher.observe(watched, undefined, circumstances);
  watcher.notePaid(await ofGenuine);
  // No sentinel shows what a job that has been put off will do.
  if (await runs[0]?.context.learning?.finishDueJobs()) readings = await watcher.readAll(watched);
  const waited = runs[0] && waitedMs !== undefined ? waitInWords(watcher, waitedMs, runs[0].context) : undefined;
  const lastCounted = runs[0]?.session.lastCounted;
  lastCounted?.clear();
  for (const [index, record] of records.entries()) {
    lastCounted?.add(record);
    record.readings.push(...readings.slice(index, index + 1));
    Object.assign(record, { isBelieved: doubt === undefined, waited });
  }
  return doubt === undefined;
}

export const hasDoubled = ({ orders }: CheckRun) =>
  orders.some(({ readings }) => readings.some((reading) => effectsOf(reading) > 1));

/** How the learned totals are off, after these checks have been counted. */
export async function driftAfter(runs: CheckRun[]): Promise<Drift | undefined> {
  const paid = runs.flatMap(({ orders }) => orders).filter(({ history, since }) => effectsOwed(history) > 0 && !since);
  return runs[0]?.context.learning?.ledger.close(new Set(paid.map(({ order }) => order)).size);
}

export function blameDrift(run: CheckRun | undefined, { what, payments, isDebatable }: Drift, when: string): void {
  if (!run) return;
  // Each order that could only be warned of accounts for one payment's worth.
  const debatable = run.orders.filter(({ severity }) => severity && severity !== "fail").length;
  const [explainedBy, ...others] = new Set(run.orders.map((order) => order.explainedBy));
  run.hasDrifted = true;
  run.violations.push({
    verdict: run.warnsOnly || isDebatable || Math.round(payments) <= debatable ? "warn" : "fail",
    harm: "invariant",
    exchange: undefined,
    what: `The books didn't balance${when}: ${what}`,
    explainedBy: others.length === 0 ? explainedBy : undefined,
  });
}

/** Once they are off they stay off, so it is said once. */
export function blameBooks(run: CheckRun, what: string, advice?: Pick<Violation, "consequence" | "fix">): void {
  run.session.areBooksOff = true;
  run.violations.push({ verdict: "fail", harm: "invariant", exchange: undefined, what, ...advice });
}

/** For before a check goes on to orders that can only be warned of, which could excuse any drift. */
export async function judgeTotalsSoFar(run: CheckRun): Promise<void> {
  const { counting } = run.session;
  if (!run.isAlone || !counting || run.orders.length === 0 || !run.context.learning?.ledger.hasTotals) return;
  const { doubt } = await counting.watcher.observe(run.orders.map(({ order }) => order));
  const drift = !doubt && (await driftAfter([run]));
  if (drift) blameDrift(run, drift, "");
}

/** What the judge needs to know of the probes. */
export function observedIn({ effects, settings }: Parts<"effects" | "settings">): Observed | undefined {
  // A probe that has learned nothing yet is a probe all the same.
  if (!effects) return hasProbe(settings) ? { states: { unpaid: new Set(), paid: new Set() } } : undefined;
  return { states: effects.states };
}
