import { calendarAdd, calendarDistance } from "../../../shared/calendar.ts";
import type { Interval } from "../../../shared/subscription.ts";
import { SECOND_MS } from "../../../shared/time.ts";
import type { Period, Recurrence, Subscription } from "./records.ts";

export const HOUR = 3600;
export const DAY = 24 * HOUR;

export const later = (time: number, count: number, unit: Interval) =>
  calendarAdd(time * SECOND_MS, count, unit) / SECOND_MS;

/** The whole period that a time is in. Each is counted from the anchor, so the 31st comes back after February. */
export function cycleAt({ billing_cycle_anchor: anchor, recurrence }: Subscription, time: number): Period {
  const { interval, interval_count } = recurrence;
  const boundary = (index: number) => later(anchor, index * interval_count, interval);
  let index = Math.floor(calendarDistance(anchor * SECOND_MS, time * SECOND_MS, interval) / interval_count);
  while (boundary(index) > time) index--;
  while (boundary(index + 1) <= time) index++;
  return { start: boundary(index), end: boundary(index + 1) };
}

/** How much of a whole period this is, by the second. */
export function shareOf(subscription: Subscription, { start, end }: Period): number {
  const cycle = cycleAt(subscription, start);
  return (end - start) / (cycle.end - cycle.start);
}

export const recurrenceText = ({ interval, interval_count }: Recurrence) =>
  interval_count === 1 ? interval : `${interval_count} ${interval}s`;
