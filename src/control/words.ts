// How attempts and deliveries are put into words, the same in a terminal, a report and the dashboard.
import { counted, excerpt } from "../shared/text.ts";
import { spanBetween, type TimeZone, zonedTime } from "../shared/time.ts";
import type { Attempt, BulkResend, Delivery, Fault, Subscription } from "./responses.ts";

export const shortAnswer = ({ status_code, error }: Attempt) => error?.code.replaceAll("_", " ") ?? String(status_code);

export const rungOf = ({ rung, manual }: Attempt, { max_attempts }: Delivery) =>
  rung !== null ? `attempt ${rung} of ${max_attempts}` : manual ? "resend" : "no rung spent";

/** What a reader needs to know of a failed attempt, beyond its status. */
export function failureDetail({ error, status_code, acknowledged, location, response_body }: Attempt): string {
  if (error) return excerpt(error.message, 400);
  if (status_code === null || acknowledged) return "";
  if (status_code >= 300 && status_code < 400 && location)
    return `Location: ${excerpt(location, 400)} (redirects are not followed)`;
  return excerpt(response_body ?? "");
}

export function describeProgress({ status, next_attempt_at }: Delivery, now: string): string {
  if (status === "held") return "held until the endpoint is enabled";
  return next_attempt_at ? `${status}, next in ${spanBetween(now, next_attempt_at)}` : status.replace("_", " ");
}

export function describeFault(
  { kind, status, copies, by, ends_at, times_left }: Omit<Fault, "endpoint_id" | "endpoint_name" | "mode">,
  zone: TimeZone,
  touched = "attempt",
): string {
  const what = status ? `status ${status}` : copies ? `duplicate, ${copies} copies` : by ? `delay by ${by}` : kind;
  if (times_left !== null) return `${what}, for ${counted(times_left, `more ${touched}`)}`;
  return `${what}, until ${ends_at ? zonedTime(ends_at, zone) : "cleared"}`;
}

export function describeBulkResend({ count, acknowledged, skipped }: BulkResend): string {
  return [
    `Resent ${counted(count, "delivery", "deliveries")}.`,
    count > 0 && `${acknowledged} acknowledged, ${count - acknowledged} failed.`,
    skipped > 0 && `Skipped ${skipped} whose endpoint is disabled or absent.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** `2 × Team, $40.00 every month`. */
export const planWords = ({ items, amount_text, interval }: Subscription) =>
  `${items.map(({ name, quantity }) => (quantity === 1 ? name : `${quantity} × ${name}`)).join(" + ")}, ${amount_text} every ${interval}`;

/** What happens to it next, or how it ended. */
export function outlookOf({ status, ended_at, cancel_at, period_end, fails_next }: Subscription): string {
  const day = (iso: string) => iso.slice(0, 10);
  if (ended_at) return `ended on ${day(ended_at)}`;
  if (cancel_at) return `will be canceled on ${day(cancel_at)}`;
  if (status === "paused" || status === "incomplete") return "waits for a payment";
  return `${status === "trialing" ? "trial ends" : "renews"} on ${day(period_end)}${fails_next ? ", and that will fail" : ""}`;
}
