import { createHash } from "node:crypto";
import { badInput, conflict } from "../shared/errors.ts";
import { LIMITS } from "../shared/limits.ts";
import type { PaymentFacts, PaymentRecord, Refund, StoredPayment } from "../shared/payment.ts";
import type { GatewayEvent } from "./event.ts";
import type { ApiHost } from "./pages.ts";

export const refundedOf = ({ details }: PaymentFacts) =>
  (details.refunds ?? []).reduce((sum, { amount }) => sum + amount, 0);

export interface RefundRequest extends Omit<Refund, "id" | "amount" | "at" | "request"> {
  /** Default: all that is left. */
  amount?: number;
}

interface RefundRules {
  /** `number` counts the payment's refunds from 1. */
  idOf(payment: StoredPayment, number: number): string;
  events(payment: PaymentRecord, refund: Refund): GatewayEvent[];
  /** Throws if the gateway has a reason of its own to refuse. */
  admit?(payment: StoredPayment, now: number): void;
}

/**
 * One transaction, so two refunds at once can't exceed the payment. A key that is known gives its first refund.
 * It refuses with `not_paid`, `fully_refunded`, `amount_too_large` or `idempotency_conflict`.
 */
export async function refundPayment(host: ApiHost, id: string, asked: RefundRequest, rules: RefundRules) {
  const request = asked.key && createHash("sha256").update(JSON.stringify(asked)).digest("base64");
  const payment = await host.amend(id, (before, at) => {
    const { refunds = [] } = before.details;
    const earlier = asked.key && refunds.find(({ key }) => key === asked.key);
    if (earlier && earlier.request !== request)
      throw conflict("idempotency_conflict", "This key was used for another refund.");
    if (earlier) return {};
    if (before.status !== "succeeded") throw conflict("not_paid", "Only a payment that has been paid can be refunded.");
    rules.admit?.(before, at);
    const left = before.amount - refundedOf(before);
    const { amount = left } = asked;
    if (left === 0) throw conflict("fully_refunded", "The payment has already been refunded in full.");
    if (amount > left)
      throw conflict("amount_too_large", `The refund of ${amount} is more than the ${left} that is left.`);
    if (refunds.length === LIMITS.refundsPerPayment)
      throw badInput(`The simulator takes at most ${LIMITS.refundsPerPayment} refunds for a payment.`);
    const refund = { ...asked, id: rules.idOf(before, refunds.length + 1), amount, at, request };
    return { details: { refunds: [...refunds, refund] }, events: (after) => rules.events(after, refund) };
  });
  const { refunds = [] } = payment.details;
  return { payment, refund: (asked.key ? refunds.find(({ key }) => key === asked.key) : refunds.at(-1)) as Refund };
}
