import type { Delivery, Endpoint } from "../../control/responses.ts";
import { formatSpan, MINUTE_MS, SECOND_MS } from "../../shared/time.ts";

/** A span that is still changing, without the seconds that would make it restless. */
export function roughSpan(ms: number): string {
  const unit = ms >= 10 * MINUTE_MS ? MINUTE_MS : SECOND_MS;
  return formatSpan(Math.round(ms / unit) * unit);
}

export function dueIn(iso: string, now: number): string {
  const ms = Date.parse(iso) - now;
  return ms < SECOND_MS ? "now" : `in ${roughSpan(ms)}`;
}

export const nextAttemptIn = ({ next_attempt_at, delayed }: Delivery, now: number) =>
  next_attempt_at ? `${delayed ? "delayed, " : ""}${dueIn(next_attempt_at, now)}` : "";

export const graceLeftOf = ({ previous_secret_expires_at: end }: Endpoint, now: number) =>
  end ? Date.parse(end) - now : 0;
