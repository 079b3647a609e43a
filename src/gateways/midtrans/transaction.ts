// A transaction as Midtrans shows it, in a notification and in its status API alike.

import type { Tree } from "../../shared/paths.ts";
import { type PaymentDetails, type PaymentFacts, type PaymentRecord, refundedOf } from "../../shared/payment.ts";
import { DAY_MS, readableTime } from "../../shared/time.ts";
import type { Item } from "../checkout-parts.tsx";
import { derivedDigits } from "../ids.ts";
import { WIB } from "../indonesia.ts";

export const MIDTRANS_METHODS = ["qris", "bank_transfer", "credit_card"] as const;
export const MERCHANT_ID = "G000000000";
/** A card is settled about a day after its capture. */
export const CAPTURE_MS = DAY_MS;

/** `product` is `snap` or `core` for a payment that the API made. */
export interface MidtransDetails extends PaymentDetails {
  bank?: string;
  acquirer?: string;
  items?: Item[];
  customFields?: Record<string, string | undefined>;
  metadata?: Tree;
  finishUrl?: string;
  errorUrl?: string;
  /** How many tries were denied before this one. */
  attempt?: number;
  isBegun?: boolean;
  isSettled?: boolean;
  isChallenged?: boolean;
}

export type MidtransPayment = PaymentFacts & { details: MidtransDetails };

/** As a notification has them. */
const STATUS_CODES = {
  settlement: "200",
  capture: "200",
  pending: "201",
  deny: "202",
  expire: "202",
  cancel: "202",
  refund: "200",
  partial_refund: "200",
  chargeback: "200",
  partial_chargeback: "200",
};
export type TransactionStatus = keyof typeof STATUS_CODES;
export const TRANSACTION_STATUSES = Object.keys(STATUS_CODES) as [TransactionStatus, ...TransactionStatus[]];

const midtransTime = (ms: number) => readableTime(ms, WIB);
export const decimal = (amount: number) => `${amount}.00`;
export const methodOf = ({ details }: MidtransPayment) => details.method ?? "qris";
const orderIdOf = ({ externalId, publicId }: PaymentFacts) => externalId ?? publicId;

/** Each try has an id of its own. Ours end in the try's number, so that any of them finds the payment. */
export function transactionIdOf({ publicId, details: { attempt = 0 } }: MidtransPayment): string {
  if (attempt === 0) return publicId;
  return `${publicId.replace(/00$/, "")}${(attempt % 256).toString(16).padStart(2, "0")}`;
}

export function statusAt(payment: PaymentRecord & MidtransPayment, now: number): TransactionStatus {
  const { status, paidAt, amount, details } = payment;
  if (status !== "succeeded")
    return (
      {
        pending: details.isChallenged ? "capture" : "pending",
        failed: "deny",
        expired: "expire",
        canceled: "cancel",
      } as const
    )[status];
  if (details.dispute?.status === "lost")
    return details.dispute.amount === amount ? "chargeback" : "partial_chargeback";
  if (refundedOf(payment) > 0) return refundedOf(payment) === amount ? "refund" : "partial_refund";
  return methodOf(payment) === "credit_card" && !details.isSettled && now < (paidAt ?? now) + CAPTURE_MS
    ? "capture"
    : "settlement";
}

function methodFields(payment: MidtransPayment, status: TransactionStatus): Tree {
  const { bank = "bca", acquirer = "gopay" } = payment.details;
  const digits = (length: number) => derivedDigits(payment.publicId, length);
  switch (methodOf(payment)) {
    case "bank_transfer":
      return bank === "permata"
        ? { permata_va_number: digits(16) }
        : { va_numbers: [{ va_number: digits(11), bank }], payment_amounts: [] };
    case "credit_card": {
      const answer =
        status === "deny"
          ? { channel_response_code: "05", channel_response_message: "Do not honour" }
          : { channel_response_code: "00", channel_response_message: "Approved", approval_code: digits(13) };
      return {
        masked_card: "48111111-1114",
        eci: "05",
        card_type: "credit",
        bank: "bni",
        ...(status !== "pending" && answer),
      };
    }
    case "cstore":
      return { store: "indomaret", payment_code: digits(14), fraud_status: undefined };
    default:
      return { transaction_type: "on-us", issuer: "gopay", acquirer };
  }
}

function refundFields(payment: MidtransPayment): Tree {
  const refunds = payment.details.refunds?.map(({ id, amount, at, reason = "", reference }) => ({
    refund_chargeback_id: Number(derivedDigits(id, 8)),
    refund_chargeback_uuid: id,
    refund_amount: decimal(amount),
    created_at: midtransTime(at),
    reason,
    refund_key: reference ?? id,
    refund_method: "online",
    bank_confirmed_at: midtransTime(at),
  }));
  return refunds ? { refund_amount: decimal(refundedOf(payment)), refunds } : {};
}

export function transactionOf(payment: MidtransPayment, status: TransactionStatus, settledAt: number): Tree {
  const { amount, currency, createdAt, expiresAt, details } = payment;
  const isSettled = status === "settlement" || /refund|chargeback/.test(status);
  const isCardCancel = status === "cancel" && methodOf(payment) === "credit_card";
  const isChallenged = status === "capture" && details.isChallenged;
  return {
    transaction_time: midtransTime(createdAt),
    transaction_status: status,
    transaction_id: transactionIdOf(payment),
    status_message: "midtrans payment notification",
    status_code: isChallenged ? "201" : isCardCancel ? "200" : STATUS_CODES[status],
    settlement_time: isSettled ? midtransTime(settledAt) : undefined,
    payment_type: methodOf(payment),
    order_id: orderIdOf(payment),
    merchant_id: MERCHANT_ID,
    gross_amount: decimal(amount),
    fraud_status: isChallenged ? "challenge" : "accept",
    expiry_time: midtransTime(expiresAt),
    currency,
    ...details.customFields,
    metadata: details.metadata,
    ...methodFields(payment, status),
    ...refundFields(payment),
  };
}
