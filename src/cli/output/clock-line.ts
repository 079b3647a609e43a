import type { ClockReading } from "../../control/responses.ts";
import { spanBetween, type TimeZone, zonedTime } from "../../shared/time.ts";

export function clockLine({ now, speed, next_due_at }: ClockReading, zone: TimeZone): string {
  const pace = speed === 0 ? "paused" : speed === 1 ? "in real time" : `at ${speed} times real time`;
  const next = next_due_at ? `next due in ${spanBetween(now, next_due_at)}` : "nothing due";
  return `Clock: ${zonedTime(now, zone)}, ${pace}; ${next}`;
}
