// Stripe's objects, held to the types of its Node SDK. Which fields have values together is our reading of its docs.

import type Stripe from "stripe";
import { omit, type Tree } from "../../shared/paths.ts";
import { type PaymentRecord, type Refund, refundedOf } from "../../shared/payment.ts";
import { unixSeconds } from "../../shared/time.ts";
import type { PaymentStatus } from "../../shared/vocabulary.ts";
import { derivedHex } from "../ids.ts";
import { decimal } from "./amounts.ts";
import type { Metadata } from "./billing/records.ts";
import { DECLINED, testCardOf, VISA } from "./cards.ts";
import { chargeIdOf, delayedTypeOf, isDelayed, type StripePayment, stemOf, subtotalOf } from "./details.ts";
import { BASIL, DAHLIA } from "./versions.ts";

/** `waiting` is a delayed payment whose money is still to come, or a held one that is still to be captured. */
export type Stage = PaymentStatus | "waiting";

export const stageOf = ({ status, details }: Pick<PaymentRecord, "status" | "details">): Stage =>
  status === "pending" && details.isWaiting ? "waiting" : status;

export const NO_ADDRESS = { city: null, country: null, line1: null, line2: null, postal_code: null, state: null };

export const listOf = <T>(data: T[], url: string, has_more = false) => ({
  object: "list" as const,
  data,
  has_more,
  url,
});

const common = ({ createdAt, currency, mode }: StripePayment) => ({
  created: unixSeconds(createdAt),
  currency: currency.toLowerCase(),
  livemode: mode === "live",
});

const typesOf = (payment: StripePayment) =>
  payment.details.methodTypes ?? ["card", ...(isDelayed(payment) ? [delayedTypeOf({}) ?? ""] : [])];

/** A payment that the API didn't make has its order's id where handlers look. */
const metadataOf = ({ details, externalId }: StripePayment, given: Metadata | undefined): Metadata =>
  given ?? (details.product || details.isRepeat || externalId === null ? {} : { order_id: externalId });

/** The documented order: the id, the kind of object, and the rest by name. */
export const inOrder = <T extends { id: string; object: string }>({ id, object, ...rest }: T): Tree => ({
  id,
  object,
  ...Object.fromEntries(Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1))),
});

export function sessionOf(payment: StripePayment, stage: Stage, url: string | null = null): Tree {
  const { publicId, amount, details, externalId, expiresAt } = payment;
  const isComplete =
    stage === "succeeded" ||
    stage === "waiting" ||
    (stage !== "pending" && (details.isWaiting || (stage === "failed" && isDelayed(payment))));
  const isOpen = !isComplete && (stage === "pending" || stage === "failed");
  const { name = null, email = null, phone = null } = details.buyer ?? details.customer ?? {};
  const { embedding, postages = [], successUrl, signup, quote } = details;
  const isSetup = signup?.mode === "setup";
  const isFree = !signup && amount === 0;
  const off = quote
    ? quote.subtotal - quote.total
    : (details.lines ?? []).reduce((sum, { discount = 0 }) => sum + discount, 0);
  const shipping = postages.map((postage, index) => ({
    shipping_amount: postage,
    shipping_rate: details.shippingRates?.[index] ?? `shr_${stemOf(publicId)}${index}`,
  }));
  const [{ shipping_amount: postage = 0, shipping_rate = null } = {}] = shipping;
  return inOrder({
    id: publicId,
    object: "checkout.session",
    ...common(payment),
    amount_subtotal: isSetup ? null : (quote?.subtotal ?? amount - postage + off),
    amount_total: isSetup ? null : (quote?.total ?? amount),
    automatic_tax: { enabled: false, liability: null, provider: null, status: null },
    cancel_url: details.cancelUrl ?? null,
    client_reference_id: details.product || details.isRepeat ? (details.reference ?? null) : externalId,
    custom_fields: [],
    custom_text: { after_submit: null, shipping_address: null, submit: null, terms_of_service_acceptance: null },
    customer_details: isComplete
      ? {
          address: NO_ADDRESS,
          business_name: null,
          email: email ?? "buyer@example.com",
          individual_name: null,
          name,
          phone,
          tax_exempt: "none",
          tax_ids: [],
        }
      : null,
    customer_email: details.customer?.email ?? null,
    expires_at: unixSeconds(expiresAt),
    metadata: metadataOf(payment, details.metadata),
    mode: signup?.mode ?? "payment",
    payment_intent: !signup && !isFree && (isComplete || stage === "failed") ? `pi_${stemOf(publicId)}` : null,
    payment_method_types: typesOf(payment),
    payment_status:
      isSetup || (isFree && isComplete) ? "no_payment_required" : stage === "succeeded" ? "paid" : "unpaid",
    shipping_options: shipping,
    status: isComplete ? "complete" : isOpen ? "open" : "expired",
    success_url: embedding ? null : (successUrl ?? null),
    ...(embedding && successUrl && { return_url: successUrl }),
    total_details: {
      amount_discount: off,
      amount_shipping: postage,
      amount_tax: 0,
    },
    ui_mode: embedding ?? "hosted_page",
    url: isOpen && !embedding ? url : null,
    adaptive_pricing: null,
    after_expiration: null,
    allow_promotion_codes: signup?.allowsCodes ?? null,
    allowed_payment_method_types: null,
    billing_address_collection: null,
    client_secret: embedding && isOpen ? `${publicId}_secret_simulated` : null,
    collected_information: null,
    consent: null,
    consent_collection: null,
    currency_conversion: null,
    customer: details.customerId ?? null,
    customer_account: null,
    customer_creation: null,
    discounts:
      (signup ?? details).discounts?.map(({ coupon = null, promotion_code = null }) => ({ coupon, promotion_code })) ??
      null,
    integration_identifier: null,
    invoice: (isComplete && details.invoiceId) || null,
    invoice_creation: null,
    locale: null,
    managed_payments: null,
    origin_context: null,
    payment_link: null,
    payment_method_collection: null,
    payment_method_configuration_details: null,
    payment_method_options: null,
    permissions: null,
    recovered_from: null,
    saved_payment_method_options: null,
    setup_intent: details.setupIntentId ?? null,
    shipping_address_collection: null,
    shipping_cost: shipping_rate
      ? { amount_subtotal: postage, amount_tax: 0, amount_total: postage, shipping_rate }
      : null,
    submit_type: null,
    subscription: (isComplete && details.subscriptionId) || null,
    wallet_options: null,
  } satisfies Stripe.Checkout.Session);
}

const INTENT_STATUSES = {
  pending: "requires_payment_method",
  waiting: "processing",
  succeeded: "succeeded",
  failed: "requires_payment_method",
  expired: "canceled",
  canceled: "canceled",
} as const;

export function intentOf(payment: StripePayment, stage: Stage): Tree {
  const { publicId, amount, details } = payment;
  const stem = stemOf(publicId);
  const declined = { type: "card_error", ...(details.decline ?? DECLINED) } as const;
  const awaits = stage === "pending" && (details.isChargeHeld ? "requires_action" : details.awaits);
  const isHeld = stage === "waiting" && details.isManual;
  const lastFailure = details.failures ? chargeIdOf(publicId, details.failures) : null;
  const bounced = {
    type: "invalid_request_error",
    code: "payment_intent_payment_attempt_failed",
    message: "The payment failed.",
  } as const;
  return inOrder({
    id: `pi_${stem}`,
    object: "payment_intent",
    ...common(payment),
    amount,
    amount_capturable: isHeld ? amount : 0,
    amount_received: stage === "succeeded" ? amount : 0,
    capture_method: details.isManual ? "manual" : "automatic",
    confirmation_method: "automatic",
    client_secret: `pi_${stem}_secret_simulated`,
    description: details.description ?? null,
    last_payment_error: stage === "failed" ? (isDelayed(payment) ? bounced : declined) : null,
    latest_charge:
      stage === "succeeded" || (details.isManual && details.isWaiting) ? chargeIdOf(publicId) : lastFailure,
    metadata: metadataOf(payment, details.intentMetadata),
    payment_method_types: typesOf(payment),
    status: isHeld ? "requires_capture" : awaits || INTENT_STATUSES[stage],
    allowed_payment_method_types: null,
    application: null,
    application_fee_amount: null,
    automatic_payment_methods: null,
    canceled_at: null,
    cancellation_reason: null,
    customer: details.customerId ?? null,
    customer_account: null,
    excluded_payment_method_types: null,
    managed_payments: null,
    next_action: awaits === "requires_action" ? { type: "use_stripe_sdk", use_stripe_sdk: {} } : null,
    on_behalf_of: null,
    payment_method: ((stage === "succeeded" || awaits) && details.paidWith?.id) || null,
    payment_method_configuration_details: null,
    payment_method_options: null,
    payment_record: null,
    processing: null,
    receipt_email: null,
    review: null,
    setup_future_usage: null,
    shipping: null,
    source: null,
    statement_descriptor: null,
    statement_descriptor_suffix: null,
    transfer_group: null,
  } satisfies Stripe.PaymentIntent);
}

function cardDetailsOf({ details: { paidWith } }: StripePayment): Stripe.Charge.PaymentMethodDetails | null {
  if (!paidWith) return null;
  const { brand, number } = testCardOf(paidWith.card) ?? VISA;
  const card = {
    amount_authorized: null,
    authorization_code: null,
    brand,
    checks: null,
    country: "US",
    electronic_commerce_indicator: null,
    exp_month: paidWith.exp_month,
    exp_year: paidWith.exp_year,
    funding: "credit",
    installments: null,
    last4: number.slice(-4),
    mandate: null,
    network: brand,
    network_transaction_id: null,
    regulated_status: null,
    three_d_secure: null,
    transaction_link_id: null,
    wallet: null,
  };
  return { card, type: "card" };
}

/** The charge that paid, or that of the try with this number, which failed. */
export function chargeOf(payment: StripePayment, failure?: number): Tree {
  const { publicId, amount, details } = payment;
  const decline = failure ? (details.decline ?? DECLINED) : undefined;
  const { name = null, email = null, phone = null } = details.customer ?? {};
  return inOrder({
    id: chargeIdOf(publicId, failure),
    object: "charge",
    ...common(payment),
    amount,
    amount_captured: decline ? 0 : amount,
    amount_refunded: decline ? 0 : refundedOf(payment),
    billing_details: { address: NO_ADDRESS, email, name, phone, tax_id: null },
    captured: !decline,
    description: details.description ?? null,
    disputed: !decline && details.dispute !== undefined,
    metadata: metadataOf(payment, details.intentMetadata),
    paid: !decline,
    payment_intent: `pi_${stemOf(publicId)}`,
    refunded: !decline && refundedOf(payment) === amount,
    status: decline ? "failed" : "succeeded",
    application: null,
    application_fee: null,
    application_fee_amount: null,
    balance_transaction: null,
    calculated_statement_descriptor: null,
    customer: details.customerId ?? null,
    failure_balance_transaction: null,
    failure_code: decline?.code ?? null,
    failure_message: decline?.message ?? null,
    fraud_details: null,
    on_behalf_of: null,
    outcome: null,
    payment_method: details.paidWith?.id ?? null,
    payment_method_details: cardDetailsOf(payment),
    receipt_email: null,
    receipt_number: null,
    receipt_url: null,
    review: null,
    shipping: null,
    source: null,
    source_transfer: null,
    statement_descriptor: null,
    statement_descriptor_suffix: null,
    transfer_data: null,
    transfer_group: null,
  } satisfies Stripe.Charge);
}

export const heldChargeOf = (payment: StripePayment): Tree => ({
  ...chargeOf(payment),
  amount_captured: 0,
  captured: false,
});

export function refundOf(
  { publicId, currency }: StripePayment,
  { id, amount, at, reason, metadata = {} }: Refund,
): Tree {
  return inOrder({
    id,
    object: "refund",
    amount,
    charge: `ch_${stemOf(publicId)}`,
    created: unixSeconds(at),
    currency: currency.toLowerCase(),
    metadata: metadata as Metadata,
    payment_intent: `pi_${stemOf(publicId)}`,
    reason: (reason ?? null) as Stripe.Refund.Reason | null,
    status: "succeeded",
    balance_transaction: null,
    application: null,
    customer: null,
    customer_account: null,
    payment_method: null,
    receipt_number: null,
    source_transfer_reversal: null,
    transfer_reversal: null,
  } satisfies Stripe.Refund);
}

/** `priceOf` gives a price that the simulator keeps. One that came with the session is made up here. */
export function lineItemsOf(payment: StripePayment, priceOf: (id: string) => Stripe.Price | undefined): Tree[] {
  const { publicId, amount, details } = payment;
  const { currency } = common(payment);
  const lines = details.lines ?? [{ name: "Order", quantity: 1, unitAmount: amount }];
  return lines.map((line, index) => {
    const { name, quantity, unitAmount, priceId } = line;
    const [suffix, total] = [`${stemOf(publicId)}${index}`, subtotalOf(line)];
    const discount = line.discount ?? details.quote?.discounts[priceId ?? ""] ?? 0;
    const price =
      (priceId && priceOf(priceId)) ||
      ({
        id: priceId ?? `price_${suffix}`,
        object: "price",
        ...common(payment),
        active: true,
        billing_scheme: "per_unit",
        metadata: {},
        product: `prod_${derivedHex(priceId ?? suffix).slice(0, 14)}`,
        tax_behavior: "unspecified",
        type: "one_time",
        unit_amount: Number.isInteger(unitAmount) ? unitAmount : null,
        custom_unit_amount: null,
        lookup_key: null,
        nickname: null,
        recurring: null,
        tiers_mode: null,
        transform_quantity: null,
        unit_amount_decimal: decimal(unitAmount),
      } satisfies Stripe.Price);
    return inOrder({
      id: `li_${suffix}`,
      object: "item",
      adjustable_quantity: null,
      amount_discount: discount,
      amount_subtotal: total,
      amount_tax: 0,
      amount_total: total - discount,
      currency,
      description: name,
      metadata: {},
      price,
      quantity,
    } satisfies Stripe.LineItem);
  });
}

/** By kind, the fields that came with basil or after it. */
const NEWER: Record<string, string> = {
  "checkout.session": `allowed_payment_method_types customer_account integration_identifier managed_payments origin_context
    permissions wallet_options automatic_tax.provider customer_details.business_name customer_details.individual_name`,
  payment_intent:
    "allowed_payment_method_types customer_account excluded_payment_method_types managed_payments payment_record",
  charge: `billing_details.tax_id payment_method_details.card.electronic_commerce_indicator
    payment_method_details.card.transaction_link_id`,
  refund: "application customer customer_account payment_method",
  dispute: "intended_submission_method evidence.appeal evidence_details.submission_method",
  item: "adjustable_quantity metadata",
};

/** One of a payment's objects, as a version has it. Before basil an intent and a charge name their invoice. */
export function paymentObjectIn(newest: Tree, { details }: StripePayment, version: string): Tree {
  const { object, ui_mode } = newest;
  const view = ui_mode === "hosted_page" && version < DAHLIA ? { ...newest, ui_mode: "hosted" } : newest;
  if (version >= BASIL) return view;
  return {
    ...omit(view, NEWER[String(object)]?.split(/\s+/) ?? []),
    ...((object === "payment_intent" || object === "charge") && { invoice: details.invoiceId ?? null }),
    ...(object === "payment_intent" && { transfer_data: null }),
    ...(object === "checkout.session" && { shipping_details: null }),
  };
}
