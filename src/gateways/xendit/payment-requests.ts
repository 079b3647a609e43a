// Payment requests (v3) and Sessions. The Node SDK has neither, so these follow Xendit's API reference.

import type { Tree } from "../../shared/paths.ts";
import { isoTime } from "../../shared/time.ts";
import type { PaymentStatus } from "../../shared/vocabulary.ts";
import { asUuid, derivedDigits, derivedHex } from "../ids.ts";
import { BUSINESS_ID, paymentIdOf, paymentRequestIdOf, referenceOf, type XenditPayment } from "./details.ts";

const channelOf = ({ details }: XenditPayment) => details.channelCode ?? "QRIS";

const common = (payment: XenditPayment, updatedAt: number) => ({
  business_id: BUSINESS_ID,
  reference_id: referenceOf(payment),
  country: payment.details.country ?? "ID",
  currency: payment.currency,
  description: payment.details.description,
  metadata: payment.details.metadata,
  created: isoTime(payment.createdAt),
  updated: isoTime(updatedAt),
});

const asked = (payment: XenditPayment, updatedAt: number) => ({
  payment_request_id: paymentRequestIdOf(payment),
  ...common(payment, updatedAt),
  type: "PAY",
  request_amount: payment.amount,
  capture_method: "AUTOMATIC",
  channel_code: channelOf(payment),
});

function actionOf(payment: XenditPayment, url: string): Tree {
  if (channelOf(payment) === "QRIS") return { type: "PRESENT_TO_CUSTOMER", descriptor: "QR_STRING", value: url };
  if (channelOf(payment).endsWith("VIRTUAL_ACCOUNT"))
    return {
      type: "PRESENT_TO_CUSTOMER",
      descriptor: "VIRTUAL_ACCOUNT_NUMBER",
      value: derivedDigits(payment.publicId, 16),
    };
  return { type: "REDIRECT_CUSTOMER", descriptor: "WEB_URL", value: url };
}

export const paymentRequestOf = (payment: XenditPayment, status: PaymentStatus, updatedAt: number, url = ""): Tree => ({
  ...asked(payment, updatedAt),
  ...payment.details.echoed,
  status: status === "pending" ? "REQUIRES_ACTION" : status.toUpperCase(),
  actions: status === "pending" ? [actionOf(payment, url)] : [],
  latest_payment_id: status === "succeeded" || status === "failed" ? paymentIdOf(payment, status) : undefined,
});

export const xenditPaymentOf = (payment: XenditPayment, outcome: "succeeded" | "failed", at: number): Tree => ({
  payment_id: paymentIdOf(payment, outcome),
  ...asked(payment, at),
  status: outcome.toUpperCase(),
  ...(outcome === "failed"
    ? { failure_code: "INSUFFICIENT_BALANCE" }
    : {
        captures: [
          {
            capture_id: `cptr-${asUuid(derivedHex(payment.publicId))}`,
            capture_amount: payment.amount,
            capture_timestamp: isoTime(at),
          },
        ],
      }),
});

const SESSION_STATUSES = {
  pending: "ACTIVE",
  failed: "ACTIVE",
  succeeded: "COMPLETED",
  expired: "EXPIRED",
  canceled: "CANCELED",
};

export const paymentSessionOf = (
  payment: XenditPayment,
  status: PaymentStatus,
  updatedAt: number,
  url: string | null = null,
): Tree => ({
  payment_session_id: payment.publicId,
  ...common(payment, updatedAt),
  session_type: "PAY",
  mode: "PAYMENT_LINK",
  amount: payment.amount,
  locale: "en",
  status: SESSION_STATUSES[status],
  expires_at: isoTime(payment.expiresAt),
  payment_link_url: url,
  success_return_url: payment.details.successUrl,
  cancel_return_url: payment.details.failureUrl,
  ...(status === "succeeded" && { payment_request_id: paymentRequestIdOf(payment), payment_id: paymentIdOf(payment) }),
});
