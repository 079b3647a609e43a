// How the engine reaches billing: through timers, through a payment's ending, and through the control API.

import { HookladderError } from "../../../shared/errors.ts";
import { unixSeconds } from "../../../shared/time.ts";
import type { Model, ObjectKind } from "../../model/model.ts";
import type { StripeOptions } from "../options.ts";
import { Books, commandOf } from "./books.ts";
import { subscriptionControls } from "./controls.ts";
import { isSignup, settleInvoice, settleSignup } from "./life/checkout.ts";
import { wakeInvoice, wakeSubscription } from "./life/renewing.ts";
import { followSchedule } from "./life/schedules.ts";
import type { Payment } from "./reader.ts";
import type { Kind, RecordOf, Schedule, TestClock } from "./records.ts";

function wakeSchedule(books: Books, schedule: Schedule): void {
  if (schedule.subscription) wakeSubscription(books, books.linked("subscription", schedule.subscription));
  else followSchedule(books, schedule);
}

function finishAdvance(books: Books, clock: TestClock): void {
  books.emit(Object.assign(clock, { frozen_time: clock.target, target: null }), "ready");
}

function timed<K extends Kind>(
  options: StripeOptions,
  name: K,
  wake: (books: Books, record: RecordOf<K>) => void,
): ObjectKind {
  return {
    name,
    onTimer(_, { id, mode }, state, nowMs) {
      const books = new Books(state, options, mode, state.timeOn(null) ?? nowMs);
      try {
        const record = books.get(name, id);
        books.now = unixSeconds(nowMs);
        wake(books, record);
        return books.writes();
      } catch (error) {
        // What it needs is gone, such as a price that was taken out of the options. Nobody is there to be refused.
        if (!(error instanceof HookladderError)) throw error;
        return [{ warning: `${id} has stopped. ${error.message}` }];
      }
    },
  };
}

export const billingModel = (options: StripeOptions): Pick<Model, "kinds" | "settle" | "subscriptions"> => ({
  kinds: [
    timed(options, "subscription", wakeSubscription),
    timed(options, "invoice", wakeInvoice),
    timed(options, "subscription_schedule", wakeSchedule),
    timed(options, "test_helpers.test_clock", finishAdvance),
  ],
  settle(payment: Payment, outcome) {
    if (isSignup(payment)) return commandOf(options, payment.mode, (books) => settleSignup(books, payment, outcome));
    if (!payment.details.invoiceId) return undefined;
    return commandOf(options, payment.mode, (books) => settleInvoice(books, payment, outcome));
  },
  subscriptions: subscriptionControls(options),
});
