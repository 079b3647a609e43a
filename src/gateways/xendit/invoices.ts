// Invoices and refunds, held to the types of Xendit's Node SDK.

import type { Invoice, InvoiceCallback } from "xendit-node/invoice/models/index.js";
import type { RefundCallbackData } from "xendit-node/refund/models/index.js";
import type { Tree } from "../../shared/paths.ts";
import type { Refund, StoredPayment } from "../../shared/payment.ts";
import { HOUR_MS, isoTime } from "../../shared/time.ts";
import type { Outcome, PaymentStatus } from "../../shared/vocabulary.ts";
import { derivedDigits } from "../ids.ts";
import {
  BUSINESS_ID,
  type Product,
  paymentIdOf,
  paymentRequestIdOf,
  referenceOf,
  type XenditPayment,
} from "./details.ts";

type Snake<Name> = Name extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? First : `_${Lowercase<First>}`}${Snake<Rest>}`
  : "";

/** The SDK's types are in camelCase and have dates, and the wire has neither. */
type Wire<T> = T extends Date
  ? string
  : T extends (infer Each)[]
    ? Wire<Each>[]
    : T extends object
      ? { [Key in keyof T as Snake<Key>]: Wire<T[Key]> }
      : T;

const MERCHANT_NAME = "Simulated merchant";

/** Xendit's ranges from at once to days, by the channel. This one is ours. */
const SETTLEMENT_MS = HOUR_MS;

/** A failed try leaves an invoice open. */
const STATUSES = {
  pending: "PENDING",
  failed: "PENDING",
  succeeded: "PAID",
  expired: "EXPIRED",
  canceled: "EXPIRED",
} as const;

function shared(payment: XenditPayment, status: PaymentStatus, updatedAt: number) {
  const { publicId, amount, createdAt, details } = payment;
  return {
    id: publicId,
    external_id: referenceOf(payment),
    user_id: BUSINESS_ID,
    status: STATUSES[status],
    merchant_name: MERCHANT_NAME,
    amount,
    payer_email: details.payerEmail,
    description: details.description,
    success_redirect_url: details.successUrl,
    failure_redirect_url: details.failureUrl,
    items: details.items,
    fees: details.fees,
    created: isoTime(createdAt),
    updated: isoTime(updatedAt),
  };
}

const paidFields = ({ amount, publicId }: XenditPayment, at: number) =>
  ({
    paid_amount: amount,
    paid_at: isoTime(at),
    payment_method: "BANK_TRANSFER",
    bank_code: "MANDIRI",
    payment_channel: "MANDIRI",
    payment_destination: derivedDigits(publicId, 13),
  }) as const;

export function invoiceCallback(payment: XenditPayment, outcome: Outcome, at: number): Tree {
  const callback = {
    ...shared(payment, outcome, at),
    currency: payment.currency,
    ...(outcome === "succeeded" && paidFields(payment, at)),
  } satisfies Wire<InvoiceCallback>;
  return { ...callback, is_high: false };
}

export function invoiceOf(payment: StoredPayment & XenditPayment, url: string, now: number): Tree {
  const { status, paidAt, createdAt, expiresAt, currency, details } = payment;
  const isSettled = paidAt !== null && (details.isSettled || now >= paidAt + SETTLEMENT_MS);
  const invoice = {
    ...shared(payment, status, paidAt ?? createdAt),
    ...(isSettled && { status: "SETTLED" as const }),
    currency: currency as Invoice["currency"],
    merchant_profile_picture_url: "",
    expiry_date: isoTime(expiresAt),
    invoice_url: url,
    should_send_email: false,
    metadata: details.metadata,
    // The SDK throws without these.
    available_banks: [],
    available_retail_outlets: [],
    available_ewallets: [],
    available_qr_codes: [],
    available_direct_debits: [],
    available_paylaters: [],
  } satisfies Wire<Invoice>;
  return { ...invoice, ...details.echoed, ...(paidAt !== null && paidFields(payment, paidAt)) };
}

const methodTypeOf = (channel: string) =>
  ({ QRIS: "QR_CODE", CARDS: "CARD" })[channel] ??
  (/MANDIRI|VIRTUAL_ACCOUNT/.test(channel) ? "VIRTUAL_ACCOUNT" : "EWALLET");

export function xenditRefundOf(
  payment: XenditPayment,
  product: Product,
  { id, amount, at, reason = "OTHERS", reference, metadata }: Refund,
): Tree {
  const { publicId, currency, details } = payment;
  const channel_code = product === "invoice" ? "MANDIRI" : (details.channelCode ?? "QRIS");
  const refund = {
    id,
    payment_id: paymentIdOf(payment),
    invoice_id: product === "invoice" ? publicId : null,
    payment_method_type: methodTypeOf(channel_code),
    amount,
    channel_code,
    status: "SUCCEEDED",
    reason,
    country: details.country ?? "ID",
    currency,
    reference_id: reference ?? null,
    failure_code: null,
    refund_fee_amount: null,
    created: isoTime(at),
    updated: isoTime(at),
    metadata: metadata ?? null,
  } satisfies Wire<RefundCallbackData>;
  return { ...refund, payment_request_id: product === "invoice" ? undefined : paymentRequestIdOf(payment) };
}

/** "Test and save", as integrators have seen it. */
export const DASHBOARD_INVOICE = {
  id: "579c8d61f23fa4ca35e52da4",
  external_id: "invoice_123124123",
  user_id: "5781d19b2e2385880609791c",
  is_high: true,
  payment_method: "BANK_TRANSFER",
  status: "PAID",
  merchant_name: "Xendit",
  amount: 50_000,
  paid_amount: 50_000,
  bank_code: "PERMATA",
  paid_at: "2016-10-12T08:15:03.404Z",
  payer_email: "buyer@example.com",
  description: "A test invoice",
  adjusted_received_amount: 47_500,
  fees_paid_amount: 0,
  updated: "2016-10-10T08:15:03.404Z",
  created: "2016-10-10T08:15:03.404Z",
  currency: "IDR",
  payment_channel: "PERMATA",
  payment_destination: "888888888888",
};
