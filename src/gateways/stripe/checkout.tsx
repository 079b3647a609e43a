import type { StoredPayment } from "../../shared/payment.ts";
import type { Checkout } from "../checkout.ts";
import { ItemList, methodChoice } from "../checkout-parts.tsx";
import { delayedTypeOf, type StripePayment } from "./details.ts";
import { sessionOf, stageOf } from "./objects.ts";

function offered({ details }: StripePayment): Record<string, string> {
  const delayed = delayedTypeOf(details) ? { delayed: "Bank debit, which takes days" } : undefined;
  return details.isWaiting && delayed ? delayed : { card: "Card", ...delayed };
}

export const stripeCheckout: Checkout = {
  ...methodChoice(offered),
  readsEveryEnding: true,
  Summary: ({ payment: { details } }: { payment: StripePayment }) => (
    <ItemList description={details.description} items={details.lines} />
  ),
  later: ({ details }) => (!details.isWaiting && delayedTypeOf(details) ? { method: "delayed" } : undefined),
  returnUrl(payment: StoredPayment & StripePayment) {
    const { status } = sessionOf(payment, stageOf(payment));
    const { successUrl, cancelUrl } = payment.details;
    // A card that is declined leaves the buyer on the page.
    const url = status === "complete" ? successUrl : status === "expired" ? cancelUrl : undefined;
    return url && new URL(url.replace(/(?:\{|%7B)CHECKOUT_SESSION_ID(?:\}|%7D)/g, () => payment.publicId)).href;
  },
};
