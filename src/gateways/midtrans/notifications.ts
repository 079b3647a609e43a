import { randomUUID } from "node:crypto";
import { HookladderError } from "../../shared/errors.ts";
import type { PaymentRecord } from "../../shared/payment.ts";
import type { Outcome } from "../../shared/vocabulary.ts";
import type { GatewayEvent } from "../event.ts";
import { uuidIds } from "../ids.ts";
import type { RefundRules } from "../model/refund-rules.ts";
import {
  CAPTURE_MS,
  MERCHANT_ID,
  type MidtransPayment,
  methodOf,
  statusAt,
  type TransactionStatus,
  transactionOf,
} from "./transaction.ts";

/** Only the log has these. A notification carries no id. */
export const NOTIFICATION_IDS = uuidIds("ntf_");
export const DASHBOARD_TEST = "dashboard.test";

export const notification = (
  payment: MidtransPayment,
  status: TransactionStatus,
  at: number,
  id = NOTIFICATION_IDS.make(),
): GatewayEvent => ({
  id,
  type: status,
  payload: transactionOf(payment, status, at),
});

export function notificationsOf(payment: MidtransPayment, outcome: Outcome, at: number, id?: string): GatewayEvent[] {
  if (outcome !== "succeeded") return [notification(payment, outcome === "failed" ? "deny" : "expire", at, id)];
  if (methodOf(payment) === "credit_card")
    return [
      notification(payment, "capture", at, id),
      { ...notification(payment, "settlement", at + CAPTURE_MS), laterMs: CAPTURE_MS },
    ];
  const { product, isWaiting } = payment.details;
  // A buyer in Snap chooses a method before paying, and Midtrans tells of that too.
  return [
    ...(product === "snap" && !isWaiting ? [notification(payment, "pending", at)] : []),
    notification(payment, "settlement", at, id),
  ];
}

export const wrongState = (status: string) =>
  new HookladderError(412, "wrong_state", `The transaction's status is ${status}, so this can't be done to it.`);

const standing = (payment: PaymentRecord, at: number) => [
  notification(payment, statusAt(payment, at), payment.paidAt ?? at),
];

export const MIDTRANS_REFUNDS: RefundRules = {
  keysPerPayment: true,
  idOf: () => randomUUID(),
  admit(before, now) {
    if (methodOf(before) === "bank_transfer")
      throw new HookladderError(412, "wrong_state", "A bank transfer can't be refunded.");
    if (statusAt(before, now) === "capture") throw wrongState("capture");
  },
  events: (after, { at }) => standing(after, at),
};

/** It has a status only for money that has been taken back. */
export const chargebacksOf = (payment: PaymentRecord, at: number) =>
  payment.details.dispute?.status === "lost" ? standing(payment, at) : [];

/** As integrators have seen it. The status API doesn't know it. */
export const dashboardTest = (): GatewayEvent => ({
  id: NOTIFICATION_IDS.make(),
  type: DASHBOARD_TEST,
  payload: {
    transaction_time: "2023-11-15 18:45:13",
    transaction_status: "settlement",
    transaction_id: "513f1f01-c9da-474c-9fc9-d5c64364b709",
    status_message: "midtrans payment notification",
    status_code: "200",
    settlement_time: "2023-11-15 22:45:13",
    payment_type: "gopay",
    order_id: `payment_notif_test_${MERCHANT_ID}_${randomUUID()}`,
    merchant_id: MERCHANT_ID,
    gross_amount: "105000.00",
    fraud_status: "accept",
    currency: "IDR",
  },
});
