// How attempts and deliveries are put into words, the same in a terminal, a report and the dashboard.
import { counted, excerpt } from "../shared/text.ts";
import { spanBetween, type TimeZone, zonedTime } from "../shared/time.ts";
import type { Attempt, BulkResend, Delivery, Fault } from "./responses.ts";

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
