import type { Books } from "../books.ts";
import type { Schedule, Subscription } from "../records.ts";

/** Its subscription goes on, or has ended, without it. */
export function endSchedule(books: Books, schedule: Schedule, status: "released" | "completed" | "canceled"): void {
  const subscription = schedule.subscription && books.linked("subscription", schedule.subscription);
  Object.assign(schedule, { status, ended_at: books.now });
  if (subscription && status === "released") {
    Object.assign(schedule, { subscription: null, released_subscription: subscription.id });
    books.change(subscription, () => Object.assign(subscription, { schedule: null }));
  }
  books.emit(schedule, status);
}

/** Cancels it now. Its unpaid invoices stay, and are no longer collected. */
export function endSubscription(
  books: Books,
  subscription: Subscription,
  reason: "cancellation_requested" | "payment_failed",
): void {
  const isAsPlanned = subscription.cancel_at !== null && subscription.cancel_at <= books.now;
  const schedule = subscription.schedule && books.linked("subscription_schedule", subscription.schedule);
  if (schedule && schedule.status === "active") endSchedule(books, schedule, isAsPlanned ? "completed" : "canceled");
  Object.assign(subscription, {
    status: "canceled",
    ended_at: books.now,
    cancellation_details: { ...subscription.cancellation_details, reason },
    ...(!isAsPlanned && { canceled_at: books.now, cancel_at: null, cancel_at_period_end: false }),
  });
  books.emit(subscription, "deleted");
  for (const { id, auto_advance } of books.all("invoice", { lookup: subscription.id })) {
    const invoice = auto_advance && books.linked("invoice", id);
    if (invoice)
      books.change(invoice, () =>
        Object.assign(invoice, { auto_advance: false, finalizesAt: null, next_payment_attempt: null }),
      );
  }
}
