// A payment with `capture_method: manual`. The buyer's card only holds the money, until the application captures it.

import type { Outcome } from "../../shared/vocabulary.ts";
import { primaryEvent } from "../event.ts";
import type { Command } from "../model/command.ts";
import { expiryOf } from "../model/expiry.ts";
import type { Model } from "../model/model.ts";
import type { Payment } from "./billing/reader.ts";

/** Stands in for the first success of such a payment. The second is the capture. */
export function holdInstead(
  before: Payment,
  outcome: Outcome,
  waitingEvents: NonNullable<Model["waitingEvents"]>,
): Command<string | undefined> | undefined {
  if (!before.details.isManual || before.details.isWaiting || outcome !== "succeeded") return undefined;
  return (_, now) => {
    const payment = { ...before, status: "pending" as const, details: { ...before.details, isWaiting: true } };
    const events = waitingEvents(payment, now);
    return { writes: [{ payment, events, timers: expiryOf(payment) }], answer: primaryEvent(events)?.id };
  };
}
