import type Stripe from "stripe";
import { listOf } from "../../objects.ts";
import type { Reader } from "../reader.ts";
import { type Item, type Phase, type Schedule, type Subscription, testClockOf } from "../records.ts";
import { common, planView, priceView } from "./catalog.ts";

const INVOICE_SETTINGS = {
  account_tax_ids: null,
  custom_fields: null,
  description: null,
  footer: null,
  issuer: { type: "self" },
} as const;

const billingModeOf = (type: Subscription["billing_mode"]) => ({
  flexible: type === "flexible" ? { proration_discounts: "included" as const } : null,
  type,
});

export function itemView(books: Reader, { id, period }: Subscription, item: Item) {
  const price = books.linked("price", item.price);
  return {
    id: item.id,
    object: "subscription_item",
    billing_thresholds: null,
    created: item.created,
    current_period_end: period.end,
    current_period_start: period.start,
    current_trial: null,
    discounts: [],
    metadata: { ...item.metadata },
    plan: planView(books, price),
    price: priceView(books, price),
    quantity: item.quantity,
    subscription: id,
    tax_rates: [],
  } satisfies Stripe.SubscriptionItem;
}

export function subscriptionView(books: Reader, subscription: Subscription) {
  const { id, missing_payment_method, save_default_payment_method } = subscription;
  const items = subscription.items.map((item) => itemView(books, subscription, item));
  const typed = {
    id,
    object: "subscription",
    application: null,
    application_fee_percent: null,
    automatic_tax: { disabled_reason: null, enabled: false, liability: null },
    billing_cycle_anchor: subscription.billing_cycle_anchor,
    billing_cycle_anchor_config: null,
    billing_mode: billingModeOf(subscription.billing_mode),
    billing_schedules: [],
    billing_thresholds: null,
    cancel_at: subscription.cancel_at,
    cancel_at_period_end: subscription.cancel_at_period_end,
    canceled_at: subscription.canceled_at,
    cancellation_details: { ...subscription.cancellation_details, feedback_option: null },
    collection_method: "charge_automatically",
    currency: subscription.currency,
    customer: subscription.customer,
    customer_account: null,
    days_until_due: null,
    default_payment_method: subscription.default_payment_method,
    default_source: null,
    default_tax_rates: [],
    description: subscription.description,
    discounts: [...subscription.discounts],
    ended_at: subscription.ended_at,
    invoice_settings: INVOICE_SETTINGS,
    items: listOf(items, `/v1/subscription_items?subscription=${id}`),
    latest_invoice: subscription.latest_invoice,
    managed_payments: null,
    next_pending_invoice_item_invoice: null,
    on_behalf_of: null,
    pause_collection: subscription.pause_collection,
    payment_settings: { payment_method_options: null, payment_method_types: null, save_default_payment_method },
    pending_invoice_item_interval: null,
    pending_setup_intent: subscription.pending_setup_intent,
    pending_update: null,
    schedule: subscription.schedule,
    start_date: subscription.created,
    status: subscription.status,
    test_clock: testClockOf(subscription),
    transfer_data: null,
    trial_end: subscription.trial_end,
    trial_settings: { end_behavior: { billing_cycle_anchor: null, missing_payment_method } },
    trial_start: subscription.trial_start,
    ...common(books, subscription),
  } satisfies Stripe.Subscription;
  // The SDK's types lack these two, but Stripe sends them, and applications read them.
  const only = items.length === 1 ? items[0] : undefined;
  return Object.assign(typed, { plan: only?.plan ?? null, quantity: only?.quantity ?? null });
}

const phaseView = (books: Reader, phase: Phase) =>
  ({
    add_invoice_items: [],
    application_fee_percent: null,
    billing_cycle_anchor: null,
    billing_thresholds: null,
    collection_method: null,
    currency: books.linked("price", phase.items[0]?.price ?? "").currency,
    default_payment_method: null,
    description: null,
    discounts: phase.discounts.map(({ coupon = null, discount = null, promotion_code = null }) => ({
      coupon,
      discount,
      promotion_code,
    })),
    end_date: phase.end_date,
    invoice_settings: null,
    items: phase.items.map(({ price, quantity, metadata = {} }) => ({
      billing_thresholds: null,
      discounts: [],
      metadata,
      plan: price,
      price,
      quantity,
    })),
    metadata: phase.metadata,
    on_behalf_of: null,
    proration_behavior: phase.proration_behavior,
    start_date: phase.start_date,
    transfer_data: null,
    trial_end: phase.trial_end,
  }) satisfies Stripe.SubscriptionSchedule.Phase;

export function scheduleView(books: Reader, schedule: Schedule) {
  const { status, ended_at, phases } = schedule;
  const current = status === "active" ? phases[schedule.phase] : undefined;
  return {
    id: schedule.id,
    object: "subscription_schedule",
    application: null,
    billing_mode: billingModeOf(schedule.billing_mode),
    canceled_at: status === "canceled" ? ended_at : null,
    completed_at: status === "completed" ? ended_at : null,
    current_phase: current ? { end_date: current.end_date, start_date: current.start_date } : null,
    customer: schedule.customer,
    customer_account: null,
    default_settings: {
      application_fee_percent: null,
      billing_cycle_anchor: "automatic",
      billing_thresholds: null,
      collection_method: "charge_automatically",
      default_payment_method: null,
      description: null,
      invoice_settings: { ...INVOICE_SETTINGS, days_until_due: null },
      on_behalf_of: null,
      transfer_data: null,
    },
    end_behavior: schedule.end_behavior,
    pause_schedules: [],
    phases: phases.map((phase) => phaseView(books, phase)),
    released_at: status === "released" ? ended_at : null,
    released_subscription: schedule.released_subscription,
    status,
    subscription: schedule.subscription,
    test_clock: testClockOf(schedule),
    ...common(books, schedule),
  } satisfies Stripe.SubscriptionSchedule;
}
