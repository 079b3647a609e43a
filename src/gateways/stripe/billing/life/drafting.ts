// What goes on an invoice: periods, prorations and other pending items.

import { dayOf } from "../../../../shared/calendar.ts";
import { SECOND_MS } from "../../../../shared/time.ts";
import { formatAmount } from "../../amounts.ts";
import { type Books, newStem } from "../books.ts";
import { HOUR, recurrenceText, shareOf } from "../periods.ts";
import type { Reader } from "../reader.ts";
import type { Charge, Customer, Invoice, InvoiceItem, Item, ItemChoice, Period, Subscription } from "../records.ts";
import { afterDiscounts, balanceIn, sumOf } from "../totals.ts";
import { discountLines, partPaid, takeDiscounts } from "./discounts.ts";

export const DRAFT_TIME = HOUR;

export const nameOf = (books: Reader, price: string) =>
  books.linked("product", books.linked("price", price).product).name;

export const costOf = (books: Reader, items: ItemChoice[]) =>
  items.reduce((sum, { price, quantity }) => sum + books.linked("price", price).unit_amount * quantity, 0);

const chargeFor = ({ id }: Subscription, { id: subscription_item, price, quantity }: Item, period: Period) => ({
  price,
  quantity,
  period: { ...period },
  subscription: id,
  subscription_item,
});

/** The subscription's current period. A trial costs nothing, and a period that is cut short costs its share. */
function periodCharges(books: Reader, subscription: Subscription): Charge[] {
  const { status, period, currency, recurrence, metadata } = subscription;
  const isTrial = status === "trialing";
  if (!isTrial && period.end <= (subscription.freeUntil ?? 0)) return [];
  const share = isTrial ? 0 : shareOf(subscription, period);
  return subscription.items.map((item) => {
    const name = nameOf(books, item.price);
    const each = formatAmount(books.linked("price", item.price).unit_amount, currency);
    return {
      ...chargeFor(subscription, item, period),
      amount: Math.round(costOf(books, [item]) * share),
      description: isTrial
        ? `Trial period for ${name}`
        : `${item.quantity} × ${name} (at ${each} / ${recurrenceText(recurrence)})`,
      proration: !isTrial && share < 1,
      discountable: true,
      metadata: { ...metadata },
    };
  });
}

/** For the next invoice: a credit (-1) or a debit (1) for these items, from `start` to the end of the period. */
export function prorate(books: Books, subscription: Subscription, items: Item[], sign: 1 | -1, start: number): void {
  const { customer, currency, period: current } = subscription;
  const period = { start, end: current.end };
  if (start >= period.end) return;
  if (sign > 0) subscription.billedShare = partPaid(books, subscription, costOf(books, subscription.items));
  const share = shareOf(subscription, period) * (subscription.billedShare ?? 1);
  for (const item of items) {
    const what = `${item.quantity === 1 ? "" : `${item.quantity} × `}${nameOf(books, item.price)}`;
    const pending = books.add("invoiceitem", {
      ...chargeFor(subscription, item, period),
      // Adding 0 turns the -0 of a free item into 0.
      amount: sign * Math.round(costOf(books, [item]) * share) + 0,
      description: `${sign < 0 ? "Unused" : "Remaining"} time on ${what} after ${dayOf(start * SECOND_MS)}`,
      proration: true,
      discountable: false,
      customer,
      currency,
      invoice: null,
    });
    books.announce(pending);
  }
}

/** Something that is bought once. It waits for the next invoice. */
export const addPendingItem = (
  books: Books,
  given: Pick<InvoiceItem, "customer" | "currency" | "amount"> & Partial<InvoiceItem>,
) =>
  books.add("invoiceitem", {
    description: null,
    price: null,
    quantity: 1,
    period: { start: books.now, end: books.now },
    proration: false,
    discountable: given.amount > 0,
    subscription: null,
    subscription_item: null,
    invoice: null,
    ...given,
  });

export function addExtras(
  books: Books,
  { id: subscription, customer, currency }: Subscription,
  extras: ItemChoice[],
): void {
  for (const extra of extras) {
    const [amount, description] = [costOf(books, [extra]), nameOf(books, extra.price)];
    books.announce(addPendingItem(books, { ...extra, customer, currency, subscription, amount, description }));
  }
}

/** Oldest first. A subscription's invoice leaves those of the customer's other subscriptions. */
export const pendingItems = (books: Reader, customer: string, currency: string, subscription: string | null) =>
  [...books.all("invoiceitem", { lookup: customer })]
    .filter(
      (item) => item.currency === currency && (!subscription || (item.subscription ?? subscription) === subscription),
    )
    .map(({ id }) => books.linked("invoiceitem", id))
    .reverse();

export function addLines(books: Books, invoice: Invoice, charges: (Charge | InvoiceItem)[]): void {
  for (const charge of charges) {
    const item = "kind" in charge ? Object.assign(books.save(charge), { invoice: invoice.id }) : undefined;
    const { amount, description, price, quantity, period, proration, discountable, metadata } = charge;
    const { subscription, subscription_item } = charge;
    const copied = {
      amount,
      description,
      price,
      quantity,
      period,
      proration,
      discountable,
      subscription,
      subscription_item,
      metadata,
    };
    invoice.lines.push({ id: `il_${newStem()}`, ...copied, invoice_item: item?.id ?? null, discount_amounts: [] });
  }
  discountLines(books, invoice.lines, invoice.discounts);
}

/** Without lines, and without its event. */
export const addInvoice = (books: Books, customer: Customer, given: Pick<Invoice, "currency"> & Partial<Invoice>) =>
  books.add("invoice", {
    customer: customer.id,
    customer_email: customer.email,
    customer_name: customer.name,
    subscription: null,
    subscriptionMetadata: null,
    status: "draft",
    billing_reason: "manual",
    description: null,
    number: null,
    lines: [],
    discounts: [],
    period: { start: books.now, end: books.now },
    starting_balance: balanceIn(customer, given.currency),
    auto_advance: false,
    attempt_count: 0,
    next_payment_attempt: null,
    finalizesAt: null,
    webhooks_delivered_at: null,
    status_transitions: { finalized_at: null, marked_uncollectible_at: null, paid_at: null, voided_at: null },
    paid_out_of_band: false,
    default_payment_method: null,
    payment: null,
    ...given,
  });

/** The subscription's next invoice: its pending items, and then its current period if it is `forPeriod`. */
export function draftFor(
  books: Books,
  subscription: Subscription,
  forPeriod: boolean,
  given: Partial<Invoice>,
): Invoice {
  const charges = forPeriod ? periodCharges(books, subscription) : [];
  const { id, customer, currency, metadata } = subscription;
  const all = [...pendingItems(books, customer, currency, id), ...charges];
  const discounts = takeDiscounts(
    books,
    subscription,
    all.some(({ amount, discountable }) => discountable && amount > 0),
  );
  const own = { currency, discounts, subscription: id, subscriptionMetadata: { ...metadata } };
  const invoice = addInvoice(books, books.linked("customer", customer), { ...own, ...given });
  addLines(books, invoice, all);
  const billed = invoice.lines.slice(all.length - charges.length).reduce((sum, line) => sum + afterDiscounts(line), 0);
  if (forPeriod) subscription.billedShare = billed / (sumOf(charges) || 1);
  books.save(subscription).latest_invoice = invoice.id;
  invoice.announcement = books.emit(invoice, "created");
  return invoice;
}
