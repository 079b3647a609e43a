// The buyer comes back from the checkout to the application's success page.

import type { SimulatorInternals } from "../../internals.ts";
import type { PaymentFacts, StoredPayment } from "../../shared/payment.ts";
import type { AppDependencies } from "../app/environment.ts";
import type { Hooks } from "../app/hooks.ts";
import type { Arrival } from "../app/steps/browser.ts";

export interface Return {
  /** With the parameters that the gateway adds for a paid order, whatever this one is. */
  claimsPaid?: boolean;
  /** With another payment's ids in place of its own. */
  borrowing?: Pick<PaymentFacts, "publicId" | "externalId">;
}

type Returning = Pick<AppDependencies, "buyers"> & { internals: SimulatorInternals; hooks: Hooks };

/** Undefined where the gateway wouldn't send the buyer back. */
export async function returnPathOf(
  { internals }: Returning,
  paymentId: string,
  { claimsPaid, borrowing }: Return = {},
) {
  const own = internals.payment(paymentId);
  const { publicId, externalId } = borrowing ?? own;
  const payment: StoredPayment = { ...own, publicId, externalId, ...(claimsPaid && { status: "succeeded" }) };
  const url = URL.parse((await internals.gateway().loadCheckout?.())?.returnUrl(payment) ?? "");
  // An application may name its public address there, and it is the one here that is being tested.
  return url ? url.pathname + url.search : undefined;
}

/** With the cookies of whoever made the order. */
export function openAsBuyer(
  { internals, buyers, hooks }: Returning,
  paymentId: string,
  path: string,
): Promise<Arrival> {
  return hooks.visit(path, buyers.get(internals.payment(paymentId).externalId || paymentId)?.visitor);
}
