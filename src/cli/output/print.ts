import chalk from "chalk";
import type { AttemptNotice, Delivery } from "../../control/responses.ts";
import { describeProgress, failureDetail, rungOf, shortAnswer } from "../../control/words.ts";
import { readableTime, type TimeZone } from "../../shared/time.ts";
import type { DeliveryStatus } from "../../shared/vocabulary.ts";

const STATUS_COLOURS: Record<DeliveryStatus, (text: string) => string> = {
  pending: chalk.reset,
  retrying: chalk.yellow,
  held: chalk.cyan,
  delivered: chalk.green,
  exhausted: chalk.red,
  failed: chalk.red,
  no_endpoint: chalk.dim,
};

export const inStatusColour = ({ status }: Delivery, text: string = status) => STATUS_COLOURS[status](text);

export const indent = (lines: string[], by = "  ") => lines.map((line) => `${by}${line}`);

/** Prints `value` as JSON when that was asked for, and otherwise in words. */
export function print(flags: { json?: boolean }, value: unknown, inWords: () => string | string[]): void {
  process.stdout.write(flags.json ? JSON.stringify(value, null, 2) : [inWords()].flat().join("\n"));
  // A write that a full disk cuts short reports no error. The next one does.
  process.stdout.write("\n");
}

export function attemptLine({ delivery, attempt }: AttemptNotice, zone: TimeZone): string {
  return [
    chalk.dim(readableTime(attempt.at, zone)),
    chalk.bold(delivery.mode === "live" ? `${delivery.endpoint_name} (live)` : delivery.endpoint_name),
    `${delivery.event_type} ${chalk.dim(delivery.event_id)}`,
    rungOf(attempt, delivery),
    attempt.fault ? `${shortAnswer(attempt)} (fault: ${attempt.fault})` : shortAnswer(attempt),
    inStatusColour(delivery, describeProgress(delivery, attempt.at)),
    chalk.dim(failureDetail(attempt)),
  ]
    .join("  ")
    .trimEnd();
}
