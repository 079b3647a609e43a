// Stripe's objects, held to the types of its Node SDK. Which fields have values together is our reading of its docs.

import type Stripe from "stripe";
import type { Tree } from "../../shared/paths.ts";
import { type PaymentRecord, type Refund, refundedOf } from "../../shared/payment.ts";
import { unixSeconds } from "../../shared/time.ts";
import type { PaymentStatus } from "../../shared/vocabulary.ts";
import { derivedHex } from "../ids.ts";
import { delayedTypeOf, isDelayed, type Metadata, type StripePayment, stemOf } from "./details.ts";

/** `waiting` is a delayed payment whose money is still to come. */
export type Stage = PaymentStatus | "waiting";

export const stageOf = ({ status, details }: PaymentRecord): Stage =>
  status === "pending" && details.isWaiting ? "waiting" : status;

const NO_ADDRESS = { city: null, country: null, line1: null, line2: null, postal_code: null, state: null };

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
    (stage !== "pending" && isDelayed(payment) && (stage === "failed" || details.isWaiting));
  const isOpen = !isComplete && (stage === "pending" || stage === "failed");
  const { name = null, email = null, phone = null } = details.customer ?? {};
  const { embedding, postages = [], successUrl } = details;
  const shipping = postages.map((postage, index) => ({
    shipping_amount: postage,
    shipping_rate: `shr_${stemOf(publicId)}${index}`,
  }));
  const [{ shipping_amount: postage = 0, shipping_rate = null } = {}] = shipping;
  return inOrder({
    id: publicId,
    object: "checkout.session",
    ...common(payment),
    amount_subtotal: amount - postage,
    amount_total: amount,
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
    customer_email: email,
    expires_at: unixSeconds(expiresAt),
    metadata: metadataOf(payment, details.metadata),
    mode: "payment",
    payment_intent: isComplete || stage === "failed" ? `pi_${stemOf(publicId)}` : null,
    payment_method_types: typesOf(payment),
    payment_status: stage === "succeeded" ? "paid" : "unpaid",
    shipping_options: shipping,
    status: isComplete ? "complete" : isOpen ? "open" : "expired",
    success_url: embedding ? null : (successUrl ?? null),
    ...(embedding && successUrl && { return_url: successUrl }),
    total_details: { amount_discount: 0, amount_shipping: postage, amount_tax: 0 },
    ui_mode: embedding ?? "hosted_page",
    url: isOpen && !embedding ? url : null,
    adaptive_pricing: null,
    after_expiration: null,
    allow_promotion_codes: null,
    allowed_payment_method_types: null,
    billing_address_collection: null,
    client_secret: embedding && isOpen ? `${publicId}_secret_simulated` : null,
    collected_information: null,
    consent: null,
    consent_collection: null,
    currency_conversion: null,
    customer: null,
    customer_account: null,
    customer_creation: null,
    discounts: null,
    integration_identifier: null,
    invoice: null,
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
    setup_intent: null,
    shipping_address_collection: null,
    shipping_cost: shipping_rate
      ? { amount_subtotal: postage, amount_tax: 0, amount_total: postage, shipping_rate }
      : null,
    submit_type: null,
    subscription: null,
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
  const declined = {
    type: "card_error",
    code: "card_declined",
    decline_code: "generic_decline",
    message: "Your card was declined.",
  } as const;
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
    amount_capturable: 0,
    amount_received: stage === "succeeded" ? amount : 0,
    capture_method: "automatic",
    confirmation_method: "automatic",
    client_secret: `pi_${stem}_secret_simulated`,
    description: details.description ?? null,
    last_payment_error: stage === "failed" ? (isDelayed(payment) ? bounced : declined) : null,
    latest_charge: stage === "succeeded" ? `ch_${stem}` : null,
    metadata: metadataOf(payment, details.intentMetadata),
    payment_method_types: typesOf(payment),
    status: stage === "pending" && details.isChargeHeld ? "requires_action" : INTENT_STATUSES[stage],
    allowed_payment_method_types: null,
    application: null,
    application_fee_amount: null,
    automatic_payment_methods: null,
    canceled_at: null,
    cancellation_reason: null,
    customer: null,
    customer_account: null,
    excluded_payment_method_types: null,
    managed_payments: null,
    next_action: null,
    on_behalf_of: null,
    payment_method: null,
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

export function chargeOf(payment: StripePayment): Tree {
  const { publicId, amount, details } = payment;
  const { name = null, email = null, phone = null } = details.customer ?? {};
  return inOrder({
    id: `ch_${stemOf(publicId)}`,
    object: "charge",
    ...common(payment),
    amount,
    amount_captured: amount,
    amount_refunded: refundedOf(payment),
    billing_details: { address: NO_ADDRESS, email, name, phone, tax_id: null },
    captured: true,
    description: details.description ?? null,
    disputed: details.dispute !== undefined,
    metadata: metadataOf(payment, details.intentMetadata),
    paid: true,
    payment_intent: `pi_${stemOf(publicId)}`,
    refunded: refundedOf(payment) === amount,
    status: "succeeded",
    application: null,
    application_fee: null,
    application_fee_amount: null,
    balance_transaction: null,
    calculated_statement_descriptor: null,
    customer: null,
    failure_balance_transaction: null,
    failure_code: null,
    failure_message: null,
    fraud_details: null,
    on_behalf_of: null,
    outcome: null,
    payment_method: null,
    payment_method_details: null,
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

export function lineItemsOf(payment: StripePayment): Tree {
  const { publicId, amount, details } = payment;
  const { currency } = common(payment);
  const lines = details.lines ?? [{ name: "Order", quantity: 1, unitAmount: amount }];
  const data = lines.map(({ name, quantity, unitAmount, priceId }, index) => {
    const [suffix, total] = [`${stemOf(publicId)}${index}`, unitAmount * quantity];
    const price = {
      id: priceId ?? `price_${suffix}`,
      object: "price",
      ...common(payment),
      active: true,
      billing_scheme: "per_unit",
      metadata: {},
      product: `prod_${derivedHex(priceId ?? suffix).slice(0, 14)}`,
      tax_behavior: "unspecified",
      type: "one_time",
      unit_amount: unitAmount,
      custom_unit_amount: null,
      lookup_key: null,
      nickname: null,
      recurring: null,
      tiers_mode: null,
      transform_quantity: null,
      unit_amount_decimal: null,
    } satisfies Stripe.Price;
    return inOrder({
      id: `li_${suffix}`,
      object: "item",
      adjustable_quantity: null,
      amount_discount: 0,
      amount_subtotal: total,
      amount_tax: 0,
      amount_total: total,
      currency,
      description: name,
      metadata: {},
      price,
      quantity,
    } satisfies Stripe.LineItem);
  });
  return { object: "list", data, has_more: false, url: `/v1/checkout/sessions/${publicId}/line_items` };
}
