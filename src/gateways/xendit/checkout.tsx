import type { StoredPayment } from "../../shared/payment.ts";
import type { Checkout } from "../checkout.ts";
import { ItemList } from "../checkout-parts.tsx";
import { hasSeveralTries, type XenditPayment } from "./details.ts";

export const xenditCheckout: Checkout = {
  Summary: ({ payment: { details } }: { payment: XenditPayment }) => (
    <ItemList description={details.description} items={details.items} />
  ),
  Fields: () => null,
  read: () => ({ details: {} }),
  backUrl: ({ details }: XenditPayment) => details.failureUrl,
  returnUrl({ status, details }: StoredPayment & XenditPayment) {
    // On an invoice or in a session, the buyer stays to try again.
    if (status === "pending" || (status === "failed" && hasSeveralTries(details.product))) return undefined;
    const url = status === "succeeded" ? details.successUrl : details.failureUrl;
    return url && new URL(url).href;
  },
};
