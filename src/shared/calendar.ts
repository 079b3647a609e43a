import dayjs from "dayjs";
import utc from "dayjs/plugin/utc.js";
import type { Interval } from "./subscription.ts";

dayjs.extend(utc);

/** In UTC. A day that the month doesn't have becomes its last. */
export const calendarAdd = (ms: number, count: number, unit: Interval) => dayjs.utc(ms).add(count, unit).valueOf();

export const calendarDistance = (fromMs: number, toMs: number, unit: Interval) =>
  dayjs.utc(toMs).diff(dayjs.utc(fromMs), unit);

/** `3 Oct 2026`. */
export const dayOf = (ms: number) => dayjs.utc(ms).format("D MMM YYYY");
