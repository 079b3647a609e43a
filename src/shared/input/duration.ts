import parse from "parse-duration";
import { badInput } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { formatSpan } from "../time.ts";

// The parser skips what it doesn't know, and reads "1,5h" as 15 hours, so the shape is checked first.
const SHAPE =
  /^(?:\d+(?:\.\d+)? ?(?:ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ?)+$/i;

const CALENDAR = /^\s*(?:(\d+) ?(?:years?|yrs?|y)(?![a-z]))?\s*(?:(\d+) ?(?:months?|mos?)(?![a-z]))?(.*)$/is;
const MOST_MONTHS = 120;

/** A duration that may begin with years and months, as `1y`, `3 months` and `1mo 2d` do. Those have no fixed length. */
export function parseSpan(text: string): { months: number; ms: number } {
  const [, years, months, rest = ""] = CALENDAR.exec(text) ?? [];
  if (years === undefined && months === undefined) return { months: 0, ms: parseDuration(text) };
  const count = Number(years ?? 0) * 12 + Number(months ?? 0);
  if (count > MOST_MONTHS) throw badInput(`"${text}" is over the limit of ${MOST_MONTHS / 12} years`);
  return { months: count, ms: rest.trim() ? parseDuration(rest.trim()) : 0 };
}

/** Milliseconds from `6h`, `1h30m`, `90 min` or `2 days`. */
export function parseDuration(text: string): number {
  const typed = text.trim().replace(/\s+/g, " ");
  if (/^\d+(?:\.\d+)?$/.test(typed))
    throw badInput(`"${typed}" needs a unit, such as ${typed}s, ${typed}m or ${typed}h`);
  const ms = SHAPE.test(typed) ? parse(typed) : null;
  if (ms === null) throw badInput(`"${text}" is not a duration; write it as 6h, 1h30m, 90 min or 2 days`);
  if (ms > LIMITS.durationMs) throw badInput(`"${text}" is over the limit of ${formatSpan(LIMITS.durationMs)}`);
  return Math.round(ms);
}
