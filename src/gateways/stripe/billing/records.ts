// What is stored of each of Stripe's objects. Names and times are Stripe's, so times are in seconds.

import type Stripe from "stripe";
import type { Interval, Proration, SubscriptionStatus } from "../../../shared/subscription.ts";

export type Metadata = Record<string, string>;

interface Stored<Kind> {
  kind: Kind;
  id: string;
  created: number;
  metadata: Metadata;
  /** Absent on the main clock. */
  clock?: string;
  deleted?: true;
}

export interface Period {
  start: number;
  end: number;
}

export interface Product extends Stored<"product"> {
  name: string;
  active: boolean;
  description: string | null;
  default_price: string | null;
  images: string[];
  marketing_features: { name: string }[];
  url: string | null;
}

export interface Recurrence {
  interval: Interval;
  interval_count: number;
}

export interface Price extends Stored<"price"> {
  product: string;
  active: boolean;
  currency: string;
  unit_amount: number;
  recurring: (Recurrence & { trial_period_days?: number }) | null;
  lookup_key: string | null;
  nickname: string | null;
}

export interface Coupon extends Stored<"coupon"> {
  name: string | null;
  amount_off: number | null;
  percent_off: number | null;
  currency: string | null;
  duration: "once" | "repeating" | "forever";
  duration_in_months: number | null;
  max_redemptions: number | null;
  redeem_by: number | null;
  times_redeemed: number;
}

export interface PromotionCode extends Stored<"promotion_code"> {
  code: string;
  coupon: string;
  active: boolean;
  customer: string | null;
  expires_at: number | null;
  max_redemptions: number | null;
  times_redeemed: number;
}

export interface DiscountChoice {
  coupon?: string;
  promotion_code?: string;
  /** One that the subscription already has. */
  discount?: string;
  /** A schedule's, which holds even if the offer has ended since. */
  isPromised?: boolean;
}

export interface Discount extends Stored<"discount"> {
  coupon: string;
  promotion_code: string | null;
  customer: string;
  subscription: string | null;
  end: number | null;
}

export interface Customer extends Stored<"customer"> {
  email: string | null;
  name: string | null;
  phone: string | null;
  description: string | null;
  address: Stripe.Address | null;
  preferred_locales: string[];
  /** Below zero it is credit. */
  balance: number;
  currency: string | null;
  delinquent: boolean;
  default_payment_method: string | null;
  invoice_prefix: string;
  next_invoice_sequence: number;
}

export interface PaymentMethod extends Stored<"payment_method"> {
  wasDetached?: true;
  /** A test card's number. */
  card: string;
  exp_month: number;
  exp_year: number;
  customer: string | null;
  billing_details: { name?: string | null; email?: string | null; phone?: string | null };
}

export interface SetupIntent extends Stored<"setup_intent"> {
  status: "requires_payment_method" | "succeeded" | "canceled";
  customer: string | null;
  payment_method: string | null;
  /** The one that waits for its card. */
  subscription: string | null;
}

export interface ItemChoice {
  price: string;
  quantity: number;
  metadata?: Metadata;
}

export interface Item extends Required<ItemChoice> {
  id: string;
  created: number;
}

export interface Subscription extends Stored<"subscription"> {
  customer: string;
  status: SubscriptionStatus;
  currency: string;
  description: string | null;
  items: Item[];
  itemsMade: number;
  recurrence: Recurrence;
  period: Period;
  billing_cycle_anchor: number;
  /** A period that ends by then costs nothing, as the time up to an anchor does without proration. */
  freeUntil?: number;
  /** How much of its items' price the current period was billed at. A credit gives back no more. */
  billedShare?: number;
  billing_mode: "classic" | "flexible";
  cancel_at: number | null;
  cancel_at_period_end: boolean;
  /** Whether a `cancel_at` inside the period gives the rest of it back. */
  creditsCancel?: boolean;
  canceled_at: number | null;
  ended_at: number | null;
  cancellation_details: Pick<Stripe.Subscription.CancellationDetails, "comment" | "feedback" | "reason">;
  trial_start: number | null;
  trial_end: number | null;
  missing_payment_method: "cancel" | "create_invoice" | "pause";
  default_payment_method: string | null;
  save_default_payment_method: "off" | "on_subscription";
  discounts: string[];
  pause_collection: { behavior: "keep_as_draft" | "mark_uncollectible" | "void"; resumes_at: number | null } | null;
  latest_invoice: string | null;
  /** The newest invoice that is past its draft, which the status follows. */
  decidingInvoice?: string;
  pending_setup_intent: string | null;
  schedule: string | null;
  /** The ends that `trial_will_end` and `invoice.upcoming` have been sent for. */
  noticed: { trial?: number; period?: number };
  /** How many tries of the next renewal are to be declined. */
  failsNext?: number;
}

export interface Phase {
  start_date: number;
  end_date: number;
  items: ItemChoice[];
  discounts: DiscountChoice[];
  trial_end: number | null;
  proration_behavior: Proration;
  metadata: Metadata;
}

export interface Schedule extends Stored<"subscription_schedule"> {
  customer: string;
  subscription: string | null;
  released_subscription: string | null;
  status: "not_started" | "active" | "completed" | "released" | "canceled";
  billing_mode: Subscription["billing_mode"];
  end_behavior: "release" | "cancel";
  phases: Phase[];
  /** The index of the one in force. */
  phase: number;
  ended_at: number | null;
}

/** What a line of an invoice and a pending item have in common. */
export interface Charge {
  amount: number;
  description: string | null;
  price: string | null;
  quantity: number;
  period: Period;
  proration: boolean;
  discountable: boolean;
  subscription: string | null;
  subscription_item: string | null;
  metadata: Metadata;
}

export interface InvoiceItem extends Stored<"invoiceitem">, Charge {
  customer: string;
  currency: string;
  invoice: string | null;
}

export interface Line extends Charge {
  id: string;
  invoice_item: string | null;
  discount_amounts: { discount: string; amount: number }[];
}

export interface Invoice extends Stored<"invoice"> {
  customer: string;
  customer_email: string | null;
  customer_name: string | null;
  subscription: string | null;
  subscriptionMetadata: Metadata | null;
  status: "draft" | "open" | "paid" | "void" | "uncollectible";
  billing_reason: "subscription_create" | "subscription_cycle" | "subscription_update" | "manual" | "upcoming";
  currency: string;
  description: string | null;
  number: string | null;
  lines: Line[];
  discounts: string[];
  /** Looks one period back. What was bought is on the lines. */
  period: Period;
  starting_balance: number;
  auto_advance: boolean;
  attempt_count: number;
  next_payment_attempt: number | null;
  finalizesAt: number | null;
  /** The `invoice.created` whose acknowledgement a draft waits for. */
  announcement?: string;
  webhooks_delivered_at: number | null;
  /** When it is given up, if its subscription can't go on without it. */
  voidsAt?: number;
  status_transitions: Stripe.Invoice.StatusTransitions;
  paid_out_of_band: boolean;
  default_payment_method: string | null;
  /** The simulator's payment that stands for its PaymentIntent. */
  payment: string | null;
  /** Tries with this card that are still to be declined. */
  doomed?: { method: string | null; tries: number };
  /** After a hard decline, this card isn't charged again. */
  blockedMethod?: string;
}

export interface PortalFlow {
  type: "payment_method_update" | "subscription_cancel" | "subscription_update" | "subscription_update_confirm";
  subscription?: string;
  items?: { id: string; price?: string; quantity?: number }[];
  discounts?: DiscountChoice[];
  /** Where the buyer goes when it is done, and otherwise what they read. */
  redirect?: string;
  message?: string;
  isDone?: boolean;
}

export interface PortalSettings {
  cancel: "at_period_end" | "immediately";
  proration_behavior: Proration;
  /** The plans that it offers. Default: all. */
  products?: { product: string; prices: string[] }[];
  /** The buttons that it doesn't have. */
  without?: string[];
}

export interface PortalConfiguration extends Stored<"billing_portal.configuration">, PortalSettings {
  active: boolean;
  default_return_url: string | null;
}

export interface PortalSession extends Stored<"billing_portal.session"> {
  configuration: string | null;
  customer: string;
  return_url: string | null;
  flow: PortalFlow | null;
}

export interface TestClock extends Stored<"test_helpers.test_clock"> {
  name: string | null;
  frozen_time: number;
  /** While it advances. */
  target: number | null;
}

/** What Stripe keeps of an endpoint, and the simulator's own doesn't. */
export interface EndpointNote extends Stored<"webhook_endpoint"> {
  description: string | null;
  url: string;
  enabled_events: string[];
  api_version: string | null;
  disabled: boolean;
}

export type AnyRecord =
  | Product
  | Price
  | Coupon
  | PromotionCode
  | Discount
  | Customer
  | PaymentMethod
  | SetupIntent
  | Subscription
  | Schedule
  | InvoiceItem
  | Invoice
  | PortalConfiguration
  | PortalSession
  | TestClock
  | EndpointNote;

export type Kind = AnyRecord["kind"];
export type RecordOf<K extends Kind> = Extract<AnyRecord, { kind: K }>;

export const PREFIXES: Record<Kind, string> = {
  product: "prod_",
  price: "price_",
  coupon: "",
  promotion_code: "promo_",
  discount: "di_",
  customer: "cus_",
  payment_method: "pm_",
  setup_intent: "seti_",
  subscription: "sub_",
  subscription_schedule: "sub_sched_",
  invoiceitem: "ii_",
  invoice: "in_",
  "billing_portal.configuration": "bpc_",
  "billing_portal.session": "bps_",
  "test_helpers.test_clock": "clock_",
  webhook_endpoint: "we_",
};

/** Other clocks are the harness's, and the application isn't shown them. */
export const testClockOf = ({ clock }: { clock?: string }) =>
  clock?.startsWith(PREFIXES["test_helpers.test_clock"]) ? clock : null;

/** What a Checkout Session will start once its buyer is through. */
export interface Signup {
  mode: "subscription" | "setup";
  /** That of the call which made the session. */
  version: string;
  items: ItemChoice[];
  /** One-time lines, for the first invoice. */
  extras: ItemChoice[];
  discounts: DiscountChoice[];
  allowsCodes?: boolean;
  cardIfRequired?: boolean;
  /** In setup mode, without a customer. A subscription always has one. */
  makesCustomer?: boolean;
  terms: Terms;
}

/** What a subscription may be started with, besides its items. */
export interface Terms {
  metadata?: Metadata;
  description?: string | null;
  trial_end?: number;
  trial_period_days?: number;
  missing_payment_method?: Subscription["missing_payment_method"];
  billing_cycle_anchor?: number;
  billing_mode?: Subscription["billing_mode"];
  proration_behavior?: Proration;
}
