import { readableTime, spanBetween, type TimeZone } from "../shared/time.ts";
import type { DeliveryDetail } from "./responses.ts";
import { failureDetail, rungOf, shortAnswer } from "./words.ts";

/** A delivery's attempts as plain lines. A cause that repeats is given once. */
export function timeline(delivery: DeliveryDetail, zone: TimeZone, { causes = true } = {}): string[] {
  const lineAt = (at: string, text: string) =>
    `${readableTime(at, zone)}  ${`+${spanBetween(delivery.created_at, at)}`.padEnd(8)}  ${text}`;
  let lastCause = "";
  const lines = delivery.attempts.flatMap((attempt) => {
    const fault = attempt.fault ? `  (fault: ${attempt.fault})` : "";
    const line = lineAt(attempt.at, `${rungOf(attempt, delivery).padEnd(14)}  ${shortAnswer(attempt)}${fault}`);
    const cause = failureDetail(attempt);
    const isNew = cause !== "" && cause !== lastCause;
    lastCause = cause;
    return causes && isNew ? [line, `    ${cause}`] : [line];
  });
  if (delivery.next_attempt_at)
    lines.push(lineAt(delivery.next_attempt_at, `attempt ${delivery.attempt_count + 1} is due`));
  return lines.length > 0 ? lines : ["no attempt made"];
}
