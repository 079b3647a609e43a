// What a merchant or a buyer can do to a subscription that exists.

import { invalidField } from "../../../../shared/errors.ts";
import { hasEnded, type Proration } from "../../../../shared/subscription.ts";
import { noSuch, notAllowed } from "../../errors.ts";
import type { Books } from "../books.ts";
import { recurrenceText } from "../periods.ts";
import type { Reader } from "../reader.ts";
import type { DiscountChoice, Invoice, Item, ItemChoice, Subscription } from "../records.ts";
import { voidInvoice } from "./collecting.ts";
import { setDiscounts } from "./discounts.ts";
import { addExtras, costOf, DRAFT_TIME, draftFor, pendingItems, prorate } from "./drafting.ts";
import { endSubscription } from "./ending.ts";
import {
  beginPeriod,
  newItem,
  noticeTrialEnd,
  PATIENCE,
  type PaymentBehavior,
  payNow,
  sharedTerms,
} from "./starting.ts";

/** Without an id it is one more item. */
export type ItemEdit = Partial<ItemChoice> & { id?: string; deleted?: boolean };

export interface Change {
  items?: ItemEdit[];
  extras?: ItemChoice[];
  discounts?: DiscountChoice[];
  proration_behavior?: Proration;
  proration_date?: number;
  payment_behavior?: PaymentBehavior;
  trial_end?: number | "now";
  resetsAnchor?: boolean;
}

export function requireChangeable(subscription: Subscription): void {
  if (hasEnded(subscription)) throw notAllowed(`The subscription is ${subscription.status}, so it can't be changed.`);
}

export function editedItems(books: Reader, subscription: Subscription, edits: ItemEdit[]): Item[] {
  const items = new Map(subscription.items.map((item) => [item.id, item]));
  for (const [index, { id, deleted, price, quantity, metadata }] of edits.entries()) {
    const item = id === undefined ? undefined : items.get(id);
    if (id !== undefined && !item) throw noSuch("subscription item", id, `items.${index}.id`);
    if (!item && price === undefined) throw invalidField(`items.${index}.price`, "is required");
    // A new price starts at a quantity of 1, unless one is given.
    const kept = item && (price ?? item.price) === item.price ? item.quantity : 1;
    const choice = {
      price: price ?? item?.price ?? "",
      quantity: quantity ?? kept,
      metadata: metadata ?? item?.metadata ?? {},
    };
    const edited = item ? { ...item, ...choice } : newItem(books, subscription, choice);
    if (deleted) items.delete(edited.id);
    else items.set(edited.id, edited);
  }
  return [...items.values()];
}

const notIn = (others: Item[]) => (item: Item) =>
  !others.some(({ id, price, quantity }) => id === item.id && price === item.price && quantity === item.quantity);

const hasPending = (books: Reader, { id, customer, currency }: Subscription) =>
  pendingItems(books, customer, currency, id).length > 0;

function invoiceChange(
  books: Books,
  subscription: Subscription,
  forPeriod: boolean,
  behavior: PaymentBehavior,
  given?: Partial<Invoice>,
): void {
  // While collection is paused, the draft's timer does what that says.
  const finalizesAt = subscription.pause_collection && books.now + DRAFT_TIME;
  const invoice = draftFor(books, subscription, forPeriod, {
    billing_reason: "subscription_update",
    auto_advance: true,
    finalizesAt,
    ...given,
  });
  if (!finalizesAt) payNow(books, invoice, behavior, { isAutomatic: true });
  if (invoice.status === "open" && subscription.status === "active") subscription.status = "past_due";
}

/** Starts a trial, moves its end, or ends it now. */
function moveTrial(books: Books, subscription: Subscription, end: number | "now"): void {
  if (end !== "now" && end <= books.now) throw invalidField("trial_end", "must be in the future, or now");
  const wasTrial = subscription.status === "trialing";
  if (end === "now" && !wasTrial) return;
  subscription.trial_end = end === "now" ? books.now : end;
  if (!wasTrial) subscription.trial_start = books.now;
  noticeTrialEnd(books, subscription);
  subscription.status = end === "now" ? "active" : "trialing";
}

/** A new interval, a first price after a free one, and a trial's start or end all bill now and move the billing date. */
export function changePlan(books: Books, subscription: Subscription, change: Change): void {
  const {
    proration_behavior = "create_prorations",
    proration_date = books.now,
    payment_behavior = "allow_incomplete",
  } = change;
  const { items: old, status, period, recurrence, trial_end } = subscription;
  requireChangeable(subscription);
  if (status === "incomplete" && (change.items || change.trial_end || change.resetsAnchor))
    throw notAllowed("The subscription is incomplete. Pay its first invoice before a change that makes another.");
  if (change.proration_date !== undefined && (proration_date < period.start || proration_date > period.end))
    throw invalidField("proration_date", "must be within the current period");
  books.change(subscription, () => {
    const items = editedItems(books, subscription, change.items ?? []);
    const terms = sharedTerms(books, items);
    if (terms.currency !== subscription.currency) throw invalidField("items", `must stay in ${subscription.currency}`);
    if (change.trial_end !== undefined) moveTrial(books, subscription, change.trial_end);
    const isBilled = status !== "trialing" && status !== "paused";
    const startsToCost = costOf(books, old) === 0 && costOf(books, items) > 0;
    const hasNewTerms = startsToCost || recurrenceText(recurrence) !== recurrenceText(terms.recurrence);
    const restarts = subscription.trial_end !== trial_end || (isBilled && (change.resetsAnchor || hasNewTerms));
    const prorates = isBilled && proration_behavior !== "none";
    if (prorates) prorate(books, subscription, restarts ? old : old.filter(notIn(items)), -1, proration_date);
    Object.assign(subscription, terms, { items });
    if (change.discounts) setDiscounts(books, subscription, change.discounts);
    if (prorates && !restarts) prorate(books, subscription, items.filter(notIn(old)), 1, proration_date);
    addExtras(books, subscription, change.extras ?? []);
    if (restarts) {
      subscription.billing_cycle_anchor = Math.max(books.now, subscription.trial_end ?? 0);
      beginPeriod(books, subscription);
    }
    if (restarts || (proration_behavior === "always_invoice" && hasPending(books, subscription)))
      invoiceChange(books, subscription, restarts === true, payment_behavior);
  });
  noticeTrialEnd(books, subscription);
}

/** Null undoes it. Only `period_end` sets `cancel_at_period_end`: a time that happens to be the period's end doesn't. */
export function planCancel(
  books: Books,
  subscription: Subscription,
  at: number | "period_end" | null,
  credits = false,
): void {
  requireChangeable(subscription);
  if (typeof at === "number" && at <= books.now) throw invalidField("cancel_at", "must be in the future");
  books.change(subscription, () =>
    Object.assign(subscription, {
      cancel_at: at === "period_end" ? Math.max(books.now, subscription.period.end) : at,
      cancel_at_period_end: at === "period_end",
      creditsCancel: credits,
      canceled_at: at === null ? null : books.now,
      cancellation_details: {
        ...subscription.cancellation_details,
        reason: at === null ? null : "cancellation_requested",
      },
    }),
  );
}

/** Pending prorations are dropped, unless they are billed now or the rest of the period is given back. */
export function cancelNow(books: Books, subscription: Subscription, { credits = false, invoices = false } = {}): void {
  requireChangeable(subscription);
  const { id, status, customer, currency, items, latest_invoice } = subscription;
  const unpaid = status === "incomplete" && latest_invoice && books.linked("invoice", latest_invoice);
  if (unpaid && unpaid.status === "open") {
    voidInvoice(books, unpaid);
    return;
  }
  if (credits && status !== "trialing" && status !== "paused") prorate(books, subscription, items, -1, books.now);
  const dropped =
    credits || invoices ? [] : pendingItems(books, customer, currency, id).filter(({ proration }) => proration);
  for (const item of dropped) books.emit(Object.assign(item, { deleted: true }), "deleted");
  endSubscription(books, subscription, "cancellation_requested");
  if (invoices && hasPending(books, subscription))
    draftFor(books, subscription, false, {
      billing_reason: "subscription_cycle",
      auto_advance: true,
      finalizesAt: books.now + DRAFT_TIME,
    });
}

export function pause(
  books: Books,
  subscription: Subscription,
  { creditsFrom, invoices }: { creditsFrom?: number; invoices?: boolean } = {},
): void {
  const { status, schedule, items } = subscription;
  if (schedule || (status !== "active" && status !== "trialing"))
    throw notAllowed(`A subscription that ${schedule ? "has a schedule" : `is ${status}`} can't be paused.`);
  books.change(subscription, () => {
    if (creditsFrom !== undefined && status === "active") prorate(books, subscription, items, -1, creditsFrom);
    subscription.status = "paused";
    if (invoices && hasPending(books, subscription)) invoiceChange(books, subscription, false, "allow_incomplete");
  });
  books.emit(subscription, "paused");
}

/** It stays paused until the invoice for its new period is paid. */
export function resume(books: Books, subscription: Subscription, keepsAnchor = false): void {
  if (subscription.status !== "paused") throw notAllowed(`The subscription is ${subscription.status}, not paused.`);
  const awaited = subscription.latest_invoice && books.linked("invoice", subscription.latest_invoice);
  if (awaited && awaited.status === "open" && awaited.voidsAt) voidInvoice(books, awaited);
  books.change(subscription, () => {
    if (!keepsAnchor) subscription.billing_cycle_anchor = books.now;
    beginPeriod(books, subscription);
    invoiceChange(books, subscription, true, "allow_incomplete", {
      auto_advance: false,
      voidsAt: books.now + PATIENCE,
    });
  });
}
