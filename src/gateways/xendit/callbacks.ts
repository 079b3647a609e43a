import type { Tree } from "../../shared/paths.ts";
import type { Refund } from "../../shared/payment.ts";
import { isoTime } from "../../shared/time.ts";
import type { Outcome } from "../../shared/vocabulary.ts";
import type { GatewayEvent } from "../event.ts";
import { uuidIds } from "../ids.ts";
import { BUSINESS_ID, type Product, type XenditPayment } from "./details.ts";
import { ewalletChargeOf } from "./ewallets.ts";
import { invoiceCallback, xenditRefundOf } from "./invoices.ts";
import { paymentRequestOf, paymentSessionOf, xenditPaymentOf } from "./payment-requests.ts";

/** An invoice's callback has no type, so its two names are ours. So is `ewallet.failure`, whose body says `ewallet.capture`. */
export const XENDIT_EVENT_TYPES = [
  "invoice.paid",
  "invoice.expired",
  "payment.capture",
  "payment.failure",
  "payment_request.expiry",
  "payment_session.completed",
  "payment_session.expired",
  "refund.succeeded",
  "ewallet.capture",
  "ewallet.failure",
] as const;

/** Only the log has these. A callback carries no id. */
export const CALLBACK_IDS = uuidIds("cbk_");

export const callbackOf = (type: string, data: Tree, at: number): GatewayEvent => ({
  id: CALLBACK_IDS.make(),
  type,
  payload: type.startsWith("invoice.") ? data : { event: type, business_id: BUSINESS_ID, created: isoTime(at), data },
});

export function callbacksOf(payment: XenditPayment, product: Product, outcome: Outcome, at: number): GatewayEvent[] {
  const isPaid = outcome === "succeeded";
  if (product === "invoice")
    return outcome === "failed"
      ? []
      : [callbackOf(isPaid ? "invoice.paid" : "invoice.expired", invoiceCallback(payment, outcome, at), at)];
  if (product === "ewallet") {
    const callback = callbackOf("ewallet.capture", ewalletChargeOf(payment, outcome, at), at);
    return [isPaid ? callback : { ...callback, type: "ewallet.failure" }];
  }
  const tried =
    outcome === "expired"
      ? []
      : [callbackOf(isPaid ? "payment.capture" : "payment.failure", xenditPaymentOf(payment, outcome, at), at)];
  if (outcome === "failed") return tried;
  if (product === "session")
    return [
      ...tried,
      callbackOf(
        isPaid ? "payment_session.completed" : "payment_session.expired",
        paymentSessionOf(payment, outcome, at),
        at,
      ),
    ];
  return isPaid ? tried : [callbackOf("payment_request.expiry", paymentRequestOf(payment, outcome, at), at)];
}

export const refundCallback = (payment: XenditPayment, product: Product, refund: Refund) =>
  callbackOf("refund.succeeded", xenditRefundOf(payment, product, refund), refund.at);
