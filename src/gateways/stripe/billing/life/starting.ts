import { badInput, invalidField } from "../../../../shared/errors.ts";
import { cardError } from "../../errors.ts";
import type { Books } from "../books.ts";
import { trialNoticeAt } from "../due.ts";
import { cycleAt, DAY, HOUR, later } from "../periods.ts";
import type { Reader } from "../reader.ts";
import type { Customer, DiscountChoice, Invoice, Item, ItemChoice, Subscription, Terms } from "../records.ts";
import { collect, finalize, leaveToConfirm, NO_CARD, type Try } from "./collecting.ts";
import { addSetupIntent } from "./customers.ts";
import { setDiscounts } from "./discounts.ts";
import { addExtras, draftFor } from "./drafting.ts";
import { joinLentClock, onOwnClock } from "./own-clock.ts";

/** How long a subscription waits for the payment that it can't go on without. */
export const PATIENCE = 23 * HOUR;
const MOST_ITEMS = 20;

export type PaymentBehavior =
  "allow_incomplete" | "default_incomplete" | "error_if_incomplete" | "pending_if_incomplete";

export interface Plan extends Terms {
  items: ItemChoice[];
  extras?: ItemChoice[];
  discounts?: DiscountChoice[];
  /** Whatever else the subscription and its first invoice start with. */
  subscription?: Partial<Subscription>;
  invoice?: Partial<Invoice>;
}

/** The currency and the interval that a subscription's items have to share. */
export function sharedTerms(
  books: Reader,
  items: ItemChoice[],
  param = "items",
): Pick<Subscription, "currency" | "recurrence"> {
  const [first, ...others] = items.map(({ price }) => books.linked("price", price));
  if (!first || items.length > MOST_ITEMS)
    throw invalidField(param, `a subscription has 1 to ${MOST_ITEMS} recurring prices`);
  if (new Set(items.map(({ price }) => price)).size < items.length)
    throw invalidField(param, "has the same price twice");
  const once = [first, ...others].find(({ recurring }) => !recurring);
  if (once || !first.recurring)
    throw invalidField(param, `the price ${once?.id} is for one time, and a subscription needs one with an interval`);
  const { interval, interval_count } = first.recurring;
  if (others.some(({ currency }) => currency !== first.currency))
    throw invalidField(param, "must all be in one currency");
  if (others.some(({ recurring }) => recurring?.interval !== interval || recurring.interval_count !== interval_count))
    throw invalidField(param, "items with different intervals aren't simulated");
  return { currency: first.currency, recurrence: { interval, interval_count } };
}

export const newItem = (
  { now }: Reader,
  subscription: Subscription,
  { price, quantity, metadata = {} }: ItemChoice,
): Item => ({
  // An item's id leads to its subscription.
  id: `${subscription.id.replace(/^sub_/, "si_")}_${++subscription.itemsMade}`,
  created: now,
  price,
  quantity,
  metadata,
});

/** From now to the next boundary, or to the end of the trial. A cancel that is planned before that cuts a paid period short. */
export function beginPeriod({ now }: Reader, subscription: Subscription, prorates = true): void {
  const { status, trial_end, cancel_at, cancel_at_period_end } = subscription;
  const end = status === "trialing" && trial_end !== null ? trial_end : cycleAt(subscription, now).end;
  if (cancel_at_period_end) subscription.cancel_at = end;
  const isWhole = cancel_at_period_end || status === "trialing" || !prorates;
  subscription.period = { start: now, end: isWhole ? end : Math.min(end, cancel_at ?? Infinity) };
}

export function noticeTrialEnd(books: Books, subscription: Subscription): void {
  if (trialNoticeAt(subscription) > books.now) return;
  subscription.noticed.trial = subscription.trial_end ?? undefined;
  books.emit(subscription, "trial_will_end");
}

/** An invoice that has no hour as a draft. */
export function payNow(books: Books, invoice: Invoice, behavior: PaymentBehavior, attempt?: Try): void {
  if (books.isPreview) return;
  finalize(books, invoice);
  if (invoice.status !== "open") return;
  const decline =
    behavior === "default_incomplete" ? void leaveToConfirm(books, invoice) : collect(books, invoice, attempt);
  if (decline === NO_CARD && invoice.billing_reason === "subscription_create")
    throw badInput(`${decline.message} Attach one, or pass payment_behavior=default_incomplete.`, "resource_missing");
  if (decline && behavior === "error_if_incomplete") throw cardError(decline);
  if (decline && behavior === "pending_if_incomplete")
    throw invalidField("payment_behavior", "a pending update whose payment fails isn't simulated", "not_simulated");
}

function addSubscription(books: Books, customer: Customer, plan: Plan): Subscription {
  const { now } = books;
  const terms = sharedTerms(books, plan.items);
  const asked = plan.trial_end ?? now + (plan.trial_period_days ?? 0) * DAY;
  const trial_end = asked > now ? asked : null;
  const { billing_cycle_anchor = trial_end ?? now } = plan;
  const { interval, interval_count } = terms.recurrence;
  if (
    billing_cycle_anchor < (trial_end ?? now) ||
    billing_cycle_anchor > later(trial_end ?? now, interval_count, interval)
  )
    throw invalidField("billing_cycle_anchor", "must be in the first period that is paid for");
  return books.add("subscription", {
    ...terms,
    customer: customer.id,
    status: trial_end ? "trialing" : "incomplete",
    description: plan.description ?? null,
    metadata: plan.metadata,
    items: [],
    itemsMade: 0,
    period: { start: now, end: now },
    billing_cycle_anchor,
    billing_mode: plan.billing_mode ?? "flexible",
    cancel_at: null,
    cancel_at_period_end: false,
    canceled_at: null,
    ended_at: null,
    cancellation_details: { comment: null, feedback: null, reason: null },
    trial_start: trial_end && now,
    trial_end,
    missing_payment_method: plan.missing_payment_method ?? "create_invoice",
    default_payment_method: null,
    save_default_payment_method: "off",
    discounts: [],
    pause_collection: null,
    latest_invoice: null,
    pending_setup_intent: null,
    schedule: null,
    noticed: {},
    ...plan.subscription,
  });
}

/** `pay` gets the first invoice as a draft. The subscription is announced as that leaves it. */
export function startSubscription(
  books: Books,
  customer: Customer,
  given: Plan,
  pay: (invoice: Invoice, subscription: Subscription) => void,
): Subscription {
  joinLentClock(books, customer);
  const plan = onOwnClock(books, given);
  const subscription = addSubscription(books, customer, plan);
  books.announce(subscription, () => {
    subscription.items = plan.items.map((item) => newItem(books, subscription, item));
    setDiscounts(books, subscription, plan.discounts ?? []);
    addExtras(books, subscription, plan.extras ?? []);
    const prorates = plan.proration_behavior !== "none";
    if (!prorates) subscription.freeUntil = subscription.billing_cycle_anchor;
    beginPeriod(books, subscription, prorates);
    const first = { billing_reason: "subscription_create", voidsAt: books.now + PATIENCE, ...plan.invoice } as const;
    const invoice = draftFor(books, subscription, true, first);
    pay(invoice, subscription);
    // A trial too, if something beside it has to be paid.
    if (invoice.status === "open") subscription.status = "incomplete";
  });
  noticeTrialEnd(books, subscription);
  return subscription;
}

/** A subscription that starts free, and without a card, offers a SetupIntent for one. */
export function offerSetup(books: Books, subscription: Subscription): void {
  const { id, customer } = subscription;
  subscription.pending_setup_intent = addSetupIntent(books, { customer, subscription: id }).id;
}
