import { invalidField } from "../../../shared/errors.ts";
import { spellingHint } from "../../../shared/input/spelling.ts";
import { SECOND_MS } from "../../../shared/time.ts";
import type { State } from "../../model/command.ts";
import type {
  InvoiceFacts,
  SubscriptionAction,
  SubscriptionFacts,
  SubscriptionOpening,
  Subscriptions,
} from "../../model/subscriptions.ts";
import { DECLINED, declineWithBuyer, VISA } from "../cards.ts";
import { cardError, notAllowed } from "../errors.ts";
import type { StripeOptions } from "../options.ts";
import { type Books, booksFor, commandOf, commandOn } from "./books.ts";
import { cancelNow, changePlan, planCancel, requireChangeable, resume } from "./life/changing.ts";
import { openSession, payAsBuyer, settleSignup } from "./life/checkout.ts";
import { finalize, methodFor } from "./life/collecting.ts";
import { addMethod, attach, typedCard } from "./life/customers.ts";
import { DRAFT_TIME, nameOf } from "./life/drafting.ts";
import { endSchedule } from "./life/ending.ts";
import { doom, EVERY_TRY } from "./life/renewing.ts";
import { recurrenceText } from "./periods.ts";
import { first, Reader } from "./reader.ts";
import type { Invoice, Period, Price, Subscription } from "./records.ts";
import { subscriberTesting } from "./subscribers.ts";
import { totalsOf } from "./totals.ts";

const STAND_IN = { id: "price_hookladder", name: "Example plan", amount: 2000 };

const ms = (seconds: number | null) => (seconds === null ? null : seconds * SECOND_MS);
const inMs = ({ start, end }: Period) => ({ start: start * SECOND_MS, end: end * SECOND_MS });

export const recurringPrices = (books: Reader) =>
  [...books.all("price")].filter(({ active, recurring }) => active && recurring);

function priceNamed(books: Reader, name: string): Price {
  const price = books.find("price", name) ?? first(books.all("price", { lookup: name }), 1)[0];
  if (price) return price;
  const known = recurringPrices(books).map(({ id, lookup_key }) => lookup_key ?? id);
  const hint = known.length > 0 ? spellingHint(name, known) : "add it under gateway_options.prices, with an interval";
  throw invalidField("price", `there is no price "${name}"; ${hint}`);
}

/** So that a first try needs no config. */
function standInPrice(books: Books): Price {
  const blank = { description: null, default_price: STAND_IN.id, images: [], marketing_features: [], url: null };
  const product = books.add("product", { name: STAND_IN.name, active: true, ...blank }).id;
  const recurring = { interval: "month", interval_count: 1 } as const;
  const terms = { currency: "usd", unit_amount: STAND_IN.amount, recurring, lookup_key: null, nickname: null };
  return books.add("price", { id: STAND_IN.id, product, active: true, ...terms });
}

function open(books: Books, opening: SubscriptionOpening): string {
  const { quantity = 1, customer_id: customerId, email, external_id: reference, metadata, trial_days, card } = opening;
  const price = opening.price
    ? priceNamed(books, opening.price)
    : (recurringPrices(books)[0] ?? books.find("price", STAND_IN.id) ?? standInPrice(books));
  if (customerId !== undefined) books.get("customer", customerId, "customer_id");
  const terms = { metadata, trial_period_days: trial_days };
  const items = [{ price: price.id, quantity }];
  const signup = {
    mode: "subscription" as const,
    version: books.options.api_version,
    items,
    extras: [],
    discounts: [],
    terms,
  };
  const details = { signup, customerId, reference, metadata, card, customer: { email } };
  const session = openSession(books, { details, externalId: reference });
  settleSignup(books, session, "succeeded");
  const { status, details: made } = books.payment(session.publicId) ?? session;
  if (status !== "succeeded") throw cardError(declineWithBuyer(typedCard(card ?? "")) ?? DECLINED);
  return made.subscriptionId ?? "";
}

/** The buyer pays all that is owed, with a new card if there is none. */
function payOwed(books: Books, subscription: Subscription): void {
  const isOwed = ({ status }: Invoice) => status === "open" || status === "draft";
  const owed = [...books.all("invoice", { lookup: subscription.id })].filter(isOwed).reverse();
  if (owed.length === 0) throw notAllowed(`The subscription ${subscription.id} has no invoice to pay.`);
  for (const invoice of owed.map(({ id }) => books.linked("invoice", id))) {
    if (invoice.status === "draft") finalize(books, invoice);
    if (invoice.status === "open") payAsBuyer(books, invoice, methodFor(books, invoice) ? undefined : VISA, undefined);
  }
}

function failNext(books: Books, subscription: Subscription, tries = EVERY_TRY): void {
  requireChangeable(subscription);
  const latest = subscription.latest_invoice && books.linked("invoice", subscription.latest_invoice);
  if (latest && latest.status === "draft") doom(books, latest, tries);
  else books.save(subscription).failsNext = tries;
}

function carryOn(books: Books, subscription: Subscription): void {
  requireChangeable(subscription);
  if (subscription.cancel_at !== null) planCancel(books, subscription, null);
  else if (subscription.status === "paused") resume(books, subscription);
  else throw notAllowed(`The subscription ${subscription.id} is neither paused nor set to be canceled.`);
}

/** As the portal does it. In flexible billing that sets only `cancel_at`. A schedule is let go. */
function cancelLater(books: Books, subscription: Subscription, by?: "flag" | "date"): void {
  const { billing_mode, period, status, schedule } = subscription;
  const isByDate = by ? by === "date" : billing_mode === "flexible";
  requireChangeable(subscription);
  if (schedule) endSchedule(books, books.linked("subscription_schedule", schedule), "released");
  if (status === "paused" || status === "incomplete") cancelNow(books, subscription);
  else planCancel(books, subscription, isByDate && period.end > books.now ? period.end : "period_end");
}

function addCard(books: Books, subscription: Subscription): void {
  if (methodFor(books, subscription)) return;
  const { id } = attach(books, addMethod(books, VISA), subscription.customer);
  books.change(subscription, () => Object.assign(subscription, { default_payment_method: id }));
}

export function act(books: Books, subscription: Subscription, action: SubscriptionAction): void {
  if (action.kind === "cancel" && action.at === "now") cancelNow(books, subscription);
  else if (action.kind === "cancel") cancelLater(books, subscription, action.by);
  else if (action.kind === "add_card") addCard(books, subscription);
  else if (action.kind === "fail_next") failNext(books, subscription, action.times);
  else if (action.kind !== "change") (action.kind === "pay" ? payOwed : carryOn)(books, subscription);
  else {
    const [{ id, quantity: had } = {}] = subscription.items;
    const item = { id, price: action.price && priceNamed(books, action.price).id, quantity: action.quantity ?? had };
    changePlan(books, subscription, { items: [item], proration_behavior: action.proration });
  }
}

function factsOf(books: Reader, subscription: Subscription): SubscriptionFacts {
  const { id, status, customer, currency, latest_invoice, failsNext, clock = null } = subscription;
  const latest = latest_invoice && books.linked("invoice", latest_invoice);
  return {
    id,
    mode: books.mode,
    status,
    customerId: customer,
    email: books.linked("customer", customer).email,
    currency: currency.toUpperCase(),
    items: subscription.items.map(({ price, quantity }) => {
      const known = books.find("price", price);
      return { price, quantity, name: known ? nameOf(books, price) : price, unitAmount: known?.unit_amount ?? 0 };
    }),
    interval: recurrenceText(subscription.recurrence),
    period: inMs(subscription.period),
    trialEndsAt: ms(subscription.trial_end),
    cancelAt: ms(subscription.cancel_at),
    endedAt: ms(subscription.ended_at),
    createdAt: subscription.created * SECOND_MS,
    failsNext: Boolean(failsNext || (latest && latest.status === "draft" && latest.doomed)),
    clockId: clock,
  };
}

const invoiceFactsOf = (invoice: Invoice): InvoiceFacts => ({
  id: invoice.id,
  status: invoice.status,
  reason: invoice.billing_reason,
  amount: totalsOf(invoice).total,
  period: inMs(invoice.lines.at(-1)?.period ?? invoice.period),
  attempts: invoice.attempt_count,
  paymentId: invoice.payment,
  finalizesAt: ms(invoice.finalizesAt),
  createdAt: invoice.created * SECOND_MS,
});

export function subscriptionControls(options: StripeOptions): Subscriptions {
  const readerFor = (state: State, id: string) => booksFor(options, state, "subscription", id);
  return {
    draftMs: DRAFT_TIME * SECOND_MS,
    testing: subscriberTesting(options),
    open: (opening) => commandOf(options, opening.mode ?? "test", (books) => open(books, opening)),
    act: (id, action) =>
      commandOn(options, "subscription", id, (books, subscription) => act(books, subscription, action)),
    find(state, id) {
      const books = readerFor(state, id);
      const subscription = books.find("subscription", id);
      return subscription && factsOf(books, subscription);
    },
    list(state, { mode = "test", status, customer_id: customer, starting_after: after }, limit) {
      const books = new Reader(state, options, mode, state.timeOn(null) ?? 0);
      const fits = (each: Subscription) => each.status === (status ?? each.status);
      return first(books.all("subscription", { customer, after }), limit, fits).map((each) => factsOf(books, each));
    },
    invoicesOf: (state, id, limit) =>
      first(readerFor(state, id).all("invoice", { lookup: id }), limit).map(invoiceFactsOf),
    timeOf: ({ body }) => JSON.parse(body).created * SECOND_MS,
  };
}
