import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import { hasEnded, SUBSCRIPTION_STATUSES } from "../../../../shared/subscription.ts";
import type { Books } from "../../billing/books.ts";
import { cancelNow, changePlan, pause, planCancel, requireChangeable, resume } from "../../billing/life/changing.ts";
import { usualBillingMode } from "../../billing/life/checkout.ts";
import { methodFor } from "../../billing/life/collecting.ts";
import { savedMethod } from "../../billing/life/customers.ts";
import { offerSetup, type Plan, payNow, startSubscription } from "../../billing/life/starting.ts";
import type { Subscription } from "../../billing/records.ts";
import { notAllowed } from "../../errors.ts";
import { listing, nothing, retrieving, searching } from "../lists.ts";
import { currency, flag, id, isIn, metadata, only, orEmpty, params, range, text, time, timeOrNow } from "../params.ts";
import { route } from "../route.ts";
import * as choice from "./choices.ts";
import { isListed } from "./customers.ts";
import { edit } from "./editing.ts";

const FEEDBACK = [
  "customer_service",
  "low_quality",
  "missing_features",
  "other",
  "switched_service",
  "too_complex",
  "too_expensive",
  "unused",
] as const;
const cancellation_details = params({ comment: text, feedback: orEmpty(z.enum(FEEDBACK)) });

/** Text before endive, and an object from it. */
const anchorChoice = z.enum(["now", "unchanged"]);
const anchor = z.union([anchorChoice, params({ type: anchorChoice }, "type").transform(({ type }) => type)]);

const cancelShape = {
  cancel_at: orEmpty(z.union([time, z.enum(["min_period_end", "max_period_end"])])),
  cancel_at_period_end: flag,
};

/** What a preview takes too. */
export const changeShape = {
  ...cancelShape,
  items: choice.itemEdits,
  proration_behavior: choice.proration,
  proration_date: time,
  trial_end: timeOrNow,
  billing_cycle_anchor: anchor,
};

const shared = {
  ...choice.discountShape,
  add_invoice_items: choice.items,
  payment_behavior: choice.paymentBehavior,
  default_payment_method: orEmpty(id),
  payment_settings: params({ save_default_payment_method: z.enum(["off", "on_subscription"]) }),
  collection_method: only("charge_automatically"),
};

const creation = params(
  {
    ...shared,
    ...choice.termsShape,
    ...cancelShape,
    trial_end: timeOrNow,
    trial_from_plan: flag,
    customer: id,
    items: choice.items,
    currency,
  },
  "customer",
  "items",
);

const update = params({
  ...shared,
  ...changeShape,
  metadata,
  description: text,
  cancellation_details,
  trial_settings: choice.trialSettings,
  pause_collection: orEmpty(
    params({ behavior: z.enum(["keep_as_draft", "mark_uncollectible", "void"]), resumes_at: time }, "behavior"),
  ),
});

type Update = z.output<typeof update>;

function cancelAsked({ cancel_at, cancel_at_period_end }: Pick<Update, keyof typeof cancelShape>, had?: Subscription) {
  if (cancel_at_period_end || typeof cancel_at === "string") return "period_end";
  if (cancel_at !== undefined) return cancel_at;
  return cancel_at_period_end === false && had?.cancel_at ? null : undefined;
}

/** The part of an update that is about money. */
export function applyChange(books: Books, subscription: Subscription, given: Update): void {
  const { proration_behavior, proration_date, payment_behavior, trial_end } = given;
  changePlan(books, subscription, {
    items: given.items?.map((each, index) => choice.chosenEdit(books, each, subscription.items, `items.${index}.`)),
    extras: choice.chosenItems(books, given.add_invoice_items, "add_invoice_items"),
    discounts: choice.chosenDiscounts(given),
    resetsAnchor: given.billing_cycle_anchor === "now",
    proration_behavior,
    proration_date,
    payment_behavior,
    trial_end,
  });
  const cancel = cancelAsked(given, subscription);
  if (cancel !== undefined && subscription.schedule)
    throw notAllowed(
      `The subscription is managed by the subscription schedule ${subscription.schedule}. Change how that ends, or release it.`,
    );
  if (cancel !== undefined) planCancel(books, subscription, cancel, proration_behavior !== "none");
}

function create(books: Books, given: z.output<typeof creation>, version: string): Subscription {
  const { payment_behavior = "allow_incomplete", default_payment_method: method, trial_end } = given;
  const customer = books.get("customer", given.customer, "customer");
  const items = choice.chosenItems(books, given.items);
  const price = items[0] && books.linked("price", items[0].price);
  if (given.currency && given.currency !== price?.currency)
    throw invalidField("currency", "must be that of the prices");
  const planTrial = given.trial_from_plan ? price?.recurring?.trial_period_days : undefined;
  const trial = trial_end === "now" ? { trial_end: undefined, trial_period_days: 0 } : { trial_end };
  const cancel = cancelAsked(given);
  if (typeof cancel === "number" && cancel <= books.now) throw invalidField("cancel_at", "must be in the future");
  const plan: Plan = {
    billing_mode: usualBillingMode(version),
    ...choice.chosenTerms(books, { trial_period_days: planTrial, ...given, ...trial }),
    items,
    extras: choice.chosenItems(books, given.add_invoice_items, "add_invoice_items"),
    discounts: choice.chosenDiscounts(given),
    subscription: {
      default_payment_method: method ? savedMethod(books, customer.id, method, "default_payment_method").id : null,
      save_default_payment_method: given.payment_settings?.save_default_payment_method ?? "off",
      ...(cancel && {
        cancel_at: cancel === "period_end" ? null : cancel,
        cancel_at_period_end: cancel === "period_end",
        canceled_at: books.now,
      }),
    },
  };
  return startSubscription(books, customer, plan, (invoice, subscription) => {
    payNow(books, invoice, payment_behavior);
    if (invoice.status === "paid" && !methodFor(books, subscription)) offerSetup(books, subscription);
  });
}

function change(books: Books, subscription: Subscription, given: Update): Subscription {
  const { metadata, cancellation_details, ...others } = given;
  const { default_payment_method: method, pause_collection: paused } = given;
  if (Object.keys(others).length > 0) requireChangeable(subscription);
  if ((paused?.resumes_at ?? Infinity) <= books.now)
    throw invalidField("pause_collection.resumes_at", "must be in the future");
  books.change(subscription, () => {
    edit(books, subscription, {
      metadata,
      description: given.description,
      cancellation_details: { ...subscription.cancellation_details, ...cancellation_details },
      default_payment_method: method && savedMethod(books, subscription.customer, method, "default_payment_method").id,
      save_default_payment_method: given.payment_settings?.save_default_payment_method,
      missing_payment_method: given.trial_settings?.end_behavior?.missing_payment_method,
      pause_collection: paused && { resumes_at: null, ...paused },
    });
    if (!hasEnded(subscription)) applyChange(books, subscription, given);
  });
  return subscription;
}

const pausing = params({
  type: only("subscription"),
  invoicing_behavior: z.enum(["invoice", "pending_invoice_item"]),
  bill_for: params({
    unused_time_from: params({ type: z.enum(["now", "none", "item_current_period_start"]) }, "type"),
  }),
});

const filters = {
  customer: id,
  price: id,
  plan: id,
  test_clock: id,
  status: z.enum([...SUBSCRIPTION_STATUSES, "all", "ended"]),
  collection_method: z.enum(["charge_automatically", "send_invoice"]),
  current_period_start: range,
  current_period_end: range,
};

const hasStatus = (subscription: Subscription, status: string | undefined) =>
  status === undefined
    ? !hasEnded(subscription)
    : [subscription.status, "all", hasEnded(subscription) && "ended"].includes(status);

export const subscriptions = [
  route("POST /subscriptions", creation, (books, given, { version }) => create(books, given, version)),
  route("POST /subscriptions/:id", update, (books, given, call) =>
    change(books, books.get("subscription", call.id), given),
  ),
  route(
    "DELETE /subscriptions/:id",
    params({ cancellation_details, invoice_now: flag, prorate: flag }),
    (books, given, call) => {
      const subscription = books.get("subscription", call.id);
      subscription.cancellation_details = { ...subscription.cancellation_details, ...given.cancellation_details };
      cancelNow(books, subscription, { credits: given.prorate, invoices: given.invoice_now });
      return subscription;
    },
  ),
  route("POST /subscriptions/:id/pause", pausing, (books, { bill_for, invoicing_behavior }, call) => {
    const subscription = books.get("subscription", call.id);
    const from = { now: books.now, none: undefined, item_current_period_start: subscription.period.start };
    pause(books, subscription, {
      creditsFrom: from[bill_for?.unused_time_from?.type ?? "now"],
      invoices: invoicing_behavior === "invoice",
    });
    return subscription;
  }),
  route(
    "POST /subscriptions/:id/resume",
    params({
      billing_cycle_anchor: anchor,
      proration_behavior: only("create_prorations"),
      payment_behavior: only("resume_on_payment_success"),
    }),
    (books, given, call) => {
      const subscription = books.get("subscription", call.id);
      resume(books, subscription, given.billing_cycle_anchor === "unchanged");
      return subscription;
    },
  ),
  route("DELETE /subscriptions/:id/discount", nothing, (books, _, call) => {
    const subscription = books.get("subscription", call.id);
    const [id] = subscription.discounts;
    if (!id) throw notAllowed("The subscription has no discount.");
    changePlan(books, subscription, { discounts: [] });
    return { id, object: "discount", deleted: true };
  }),
  retrieving("subscription", "subscriptions"),
  listing(
    "subscription",
    "subscriptions",
    filters,
    ({ customer, plan, price = plan, test_clock, status, ...wanted }) => ({
      customer,
      fits: (each) =>
        hasStatus(each, status) &&
        isListed(each, { test_clock, customer }) &&
        each.items.some((item) => item.price === (price ?? item.price)) &&
        wanted.collection_method !== "send_invoice" &&
        isIn(wanted.current_period_start, each.period.start) &&
        isIn(wanted.current_period_end, each.period.end),
    }),
  ),
  searching("subscription", "subscriptions", ["created", "canceled_at", "status"]),
];
