import parse from "parse-duration";
import { badInput } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { formatSpan } from "../time.ts";

// The parser skips what it doesn't know, and reads "1,5h" as 15 hours, so the shape is checked first.
const SHAPE =
  /^(?:\d+(?:\.\d+)? ?(?:ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ?)+$/i;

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
