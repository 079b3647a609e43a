// Where a subscriber's clock has to start for their history to end now.

import type { Billed } from "../../../gateways/model/subscribers.ts";
import { calendarAdd } from "../../../shared/calendar.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../shared/time.ts";
import type { History } from "./history.ts";

/** Between two moves, so that no two share a second. */
export const PAUSE_MS = 2 * MINUTE_MS;
/** Months differ in length, so a start is found by trying. */
const TRIES = 4;

export interface Billing {
  every: Billed["every"];
  /** A trial, or the days to a billing date. 0 when a subscription begins with a whole period. */
  leadMs: number;
  draftMs: number;
  retriesMs: number[];
}

export const roughPeriodMs = ({ every }: Pick<Billing, "every">) => every.months * 30 * DAY_MS + every.ms;

export const nearEndMs = (billing: Pick<Billing, "every">) => Math.min(DAY_MS, roughPeriodMs(billing) / 8);

export const periodsAfter = (at: number, count: number, { months, ms }: Billed["every"]) =>
  calendarAdd(at, count * months, "month") + count * ms;

export const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

function endOf(start: number, history: History, billing: Billing): number {
  const { every, leadMs, draftMs, retriesMs } = billing;
  let [now, anchor, failedAt] = [start, start, start];
  const periodEnd = () => {
    let count = 0;
    while (periodsAfter(anchor, count, every) <= now) count++;
    return periodsAfter(anchor, count, every);
  };
  for (const move of history) {
    if (move.do === "subscribe") anchor = now + leadMs;
    else if (move.do === "renew" || move.do === "fail") failedAt = now = periodEnd() + draftMs;
    else if (move.do === "lapse") now = periodEnd();
    else if (move.do === "near_end") now = Math.max(now, periodEnd() - nearEndMs(billing));
    else if (move.do === "recover") now = Math.max(now, failedAt + (retriesMs[0] ?? 0));
    else if (move.do === "give_up") now = Math.max(now, failedAt + sum(retriesMs));
    now += (move.for ?? 0) + PAUSE_MS;
  }
  return now;
}

/**
 * When no day of an earlier month leads to today, it ends a few days early. One whose last move goes near the
 * period's end is cut short instead, so that this period is still running.
 */
export function startFor(history: History, billing: Billing, now: number): number {
  let start = now;
  for (let tries = 0; tries < TRIES; tries++) start -= endOf(start, history, billing) - now;
  while (endOf(start, history, billing) > now) start -= DAY_MS / 4;
  if (history.at(-1)?.do === "near_end") while (endOf(start, history, billing) < now - HOUR_MS) start += DAY_MS / 4;
  return start - PAUSE_MS;
}
