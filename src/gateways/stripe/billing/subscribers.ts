import { parseDuration } from "../../../shared/input/duration.ts";
import { DAY_MS } from "../../../shared/time.ts";
import type { Billed, SubscriberTesting } from "../../model/subscribers.ts";
import type { StripeOptions } from "../options.ts";
import { type Books, booksFor } from "./books.ts";
import { costOf } from "./life/drafting.ts";
import type { Payment } from "./reader.ts";
import type { Invoice, Subscription } from "./records.ts";
import { MOVED_FIELDS } from "./views/moved.ts";

const LENGTHS = { day: [0, DAY_MS], week: [0, 7 * DAY_MS], month: [1, 0], year: [12, 0] } as const;

const buysPeriod = ({ billing_reason: reason, lines }: Invoice) =>
  reason === "subscription_cycle" || (reason === "subscription_create" && lines.some(({ amount }) => amount > 0));

/** The next dearer one with the same interval, or else the next cheaper that isn't free. */
function otherPriceFor(books: Books, { items, currency, recurrence }: Subscription): string | undefined {
  const own = books.linked("price", items[0]?.price ?? "");
  const others = [...books.all("price")]
    .filter(({ id, active, unit_amount }) => active && unit_amount > 0 && items.every(({ price }) => price !== id))
    .filter((each) => each.currency === currency && each.recurring?.interval === recurrence.interval)
    .filter(
      ({ recurring, unit_amount }) =>
        recurring?.interval_count === recurrence.interval_count && unit_amount !== own.unit_amount,
    )
    .sort((a, b) => a.unit_amount - b.unit_amount);
  return (others.find(({ unit_amount }) => unit_amount > own.unit_amount) ?? others.at(-1))?.id;
}

function billedFor(books: Books, subscription: Subscription): Billed {
  const { id, status, recurrence, items } = subscription;
  const invoices = [...books.all("invoice", { lookup: id })];
  const paid = invoices.filter((each) => each.status === "paid");
  const [months, ms] = LENGTHS[recurrence.interval];
  return {
    every: { months: months * recurrence.interval_count, ms: ms * recurrence.interval_count },
    periodsPaid: paid.filter(buysPeriod).length,
    invoiceIds: invoices.map((each) => each.id),
    isFree: costOf(books, items) === 0,
    isRenewing: invoices[0]?.status === "draft",
    lastPaymentId: paid.find(({ payment }) => payment)?.payment ?? undefined,
    firstPaymentId: (status === "incomplete" && invoices[0]?.payment) || undefined,
    get otherPrice() {
      return otherPriceFor(books, subscription);
    },
  };
}

export const subscriberTesting = (options: StripeOptions): SubscriberTesting => ({
  retriesMs: options.dunning.retries.map((gap) => parseDuration(gap)),
  cancelsUnpaid: (options.dunning.then ?? "canceled") === "canceled",
  isEndingKnown: options.dunning.then !== undefined,
  lateMs: 3 * DAY_MS,
  againMs: 30 * DAY_MS,
  types: {
    checkoutDone: "checkout.session.completed",
    ended: "customer.subscription.deleted",
    signup: ["checkout.session.completed", "customer.subscription.created", "invoice.paid"],
    paid: ["invoice.paid", "invoice.payment_succeeded"],
    decisive: [
      "checkout.session.completed",
      ...["created", "updated", "deleted"].map((what) => `customer.subscription.${what}`),
      ...["paid", "payment_succeeded", "payment_failed"].map((what) => `invoice.${what}`),
    ],
  },
  version: options.api_version,
  asBuyer: (email): Payment["details"] => ({ buyer: { email } }),
  movedFields: MOVED_FIELDS,
  isCheckout: ({ details }: Payment) => details.signup?.mode === "subscription",
  billed(state, id) {
    const books = booksFor(options, state, "subscription", id);
    return billedFor(books, books.linked("subscription", id));
  },
});
