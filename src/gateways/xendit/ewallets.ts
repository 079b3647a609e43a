// E-wallet charges. Today's Node SDK has none, so these follow callbacks that integrators have published.

import type { Tree } from "../../shared/paths.ts";
import { isoTime } from "../../shared/time.ts";
import type { PaymentStatus } from "../../shared/vocabulary.ts";
import { BUSINESS_ID, referenceOf, type XenditPayment } from "./details.ts";

/** OVO asks the buyer on their phone. */
const WITHOUT_PAGE = "ID_OVO";

export function ewalletChargeOf(
  payment: XenditPayment,
  status: PaymentStatus,
  updatedAt: number,
  url: string | null = null,
): Tree {
  const { publicId, amount, currency, createdAt, details } = payment;
  const { channelCode = "ID_DANA" } = details;
  const hasFailed = status !== "pending" && status !== "succeeded";
  return {
    id: publicId,
    business_id: BUSINESS_ID,
    reference_id: referenceOf(payment),
    status: hasFailed ? "FAILED" : status.toUpperCase(),
    currency,
    charge_amount: amount,
    capture_amount: amount,
    refunded_amount: null,
    checkout_method: "ONE_TIME_PAYMENT",
    channel_code: channelCode,
    channel_properties: {},
    ...details.echoed,
    actions:
      channelCode === WITHOUT_PAGE
        ? null
        : {
            desktop_web_checkout_url: url,
            mobile_web_checkout_url: url,
            mobile_deeplink_checkout_url: null,
            qr_checkout_string: null,
          },
    is_redirect_required: channelCode !== WITHOUT_PAGE,
    callback_url: "",
    created: isoTime(createdAt),
    updated: isoTime(updatedAt),
    void_status: null,
    voided_at: null,
    capture_now: true,
    customer_id: null,
    payment_method_id: null,
    failure_code: hasFailed
      ? status === "failed"
        ? "INSUFFICIENT_BALANCE"
        : "USER_DID_NOT_AUTHORIZE_THE_PAYMENT"
      : null,
    basket: null,
    metadata: details.metadata ?? null,
  };
}
