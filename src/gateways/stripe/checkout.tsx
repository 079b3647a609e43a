import type { StoredPayment } from "../../shared/payment.ts";
import type { Checkout, CheckoutState } from "../checkout.ts";
import { ItemList, methodChoice } from "../checkout-parts.tsx";
import { formatAmount } from "./amounts.ts";
import { CardChoice, dateOf, Problem, problemIn } from "./billing/pages/parts.tsx";
import { delayedTypeOf, type StripeDetails, type StripePayment } from "./details.ts";
import { sessionOf, stageOf } from "./objects.ts";

function offered({ details }: StripePayment): Record<string, string> {
  const delayed = delayedTypeOf(details) ? { delayed: "Bank debit, which takes days" } : undefined;
  return details.isWaiting && delayed ? delayed : { card: "Card", ...delayed };
}

const detailsOf = ({ details }: StripePayment): StripeDetails => details;

function Terms({ payment }: CheckoutState) {
  const { signup, quote, lines = [], decline, isManual, isWaiting } = detailsOf(payment);
  const each = lines.reduce((sum, line) => sum + (line.isRecurring ? line.unitAmount * line.quantity : 0), 0);
  return (
    <>
      {signup?.mode === "setup" && <p>This saves a card, and takes no money.</p>}
      {isManual && isWaiting && payment.status === "pending" && <p>The card holds the money. Pay captures it.</p>}
      {quote && (
        <p>
          {formatAmount(each, payment.currency)} every {quote.interval}
          {quote.trialEnd && `, after a free trial until ${dateOf(quote.trialEnd)}`}.
        </p>
      )}
      {signup && payment.status === "failed" && <Problem>{decline?.message}</Problem>}
    </>
  );
}

function SignupFields({ payment, form = {}, errors }: CheckoutState) {
  const { signup, customerId, customer } = detailsOf(payment);
  return (
    <>
      {!customerId && !customer?.email && (
        <label>
          Email <input type="email" name="email" value={form.email ?? "buyer@example.com"} required />
        </label>
      )}
      {!(signup?.cardIfRequired && payment.amount === 0) && <CardChoice chosen={form.card} />}
      {signup?.allowsCodes && (
        <label>
          Promotion code <input name="code" value={form.code} />
        </label>
      )}
      <Problem>{problemIn(errors)}</Problem>
    </>
  );
}

const oneOff = methodChoice(offered);

export const stripeCheckout: Checkout = {
  Fields: (state) => (detailsOf(state.payment).signup ? SignupFields(state) : oneOff.Fields(state)),
  read(payment, form) {
    const { signup, customer } = detailsOf(payment);
    if (!signup) return oneOff.read(payment, form);
    const promotionCode = (signup.allowsCodes && form.code?.trim()) || undefined;
    const details: StripeDetails = {
      card: form.card,
      promotionCode,
      buyer: { email: customer?.email ?? (form.email?.trim() || undefined) },
    };
    return { details };
  },
  readsEveryEnding: true,
  Summary: ({ payment }) => (
    <>
      <ItemList description={detailsOf(payment).description} items={detailsOf(payment).lines} />
      <Terms payment={payment} />
    </>
  ),
  later: ({ details }) => (!details.isWaiting && delayedTypeOf(details) ? { method: "delayed" } : undefined),
  backUrl: (payment) => detailsOf(payment).cancelUrl,
  returnUrl(payment: StoredPayment & StripePayment) {
    const { status } = sessionOf(payment, stageOf(payment));
    const { successUrl, cancelUrl } = payment.details;
    // A card that is declined leaves the buyer on the page.
    const url = status === "complete" ? successUrl : status === "expired" ? cancelUrl : undefined;
    return url && new URL(url.replace(/(?:\{|%7B)CHECKOUT_SESSION_ID(?:\}|%7D)/g, () => payment.publicId)).href;
  },
};
