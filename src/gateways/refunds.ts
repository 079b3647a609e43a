import { createHash } from "node:crypto";
import { badInput, conflict } from "../shared/errors.ts";
import { LIMITS } from "../shared/limits.ts";
import { type PaymentRefund, type Refund, refundedOf, type StoredPayment } from "../shared/payment.ts";
import type { ApiHost } from "./api-host.ts";

export interface RefundRequest extends Omit<Refund, "id" | "status" | "amount" | "at" | "request"> {
  /** Default: all that is left. */
  amount?: number;
}

export type RefundHost = Pick<ApiHost, "title" | "refundRules" | "refunds" | "amend" | "askProcessor">;

export const keyConflict = () => conflict("idempotency_conflict", "This key was used for another refund.");

function amountToRefund(payment: StoredPayment, asked: number | undefined): number {
  const left = payment.amount - refundedOf(payment);
  const amount = asked ?? left;
  const isHeld = payment.details.refunds?.some(({ status }) => status === "pending");
  const why = isHeld ? "A pending refund holds all that is left." : "The payment has already been refunded in full.";
  if (left === 0) throw conflict("fully_refunded", why);
  if (amount > left)
    throw conflict("amount_too_large", `The refund of ${amount} is more than the ${left} that is left.`);
  if (payment.details.refunds?.length === LIMITS.refundsPerPayment)
    throw badInput(`The simulator takes at most ${LIMITS.refundsPerPayment} refunds for a payment.`);
  return amount;
}

/**
 * One transaction, so two refunds at once can't exceed the payment. A key that is known gives its first refund.
 * It refuses with `not_paid`, `charge_disputed`, `fully_refunded`, `amount_too_large`, `idempotency_conflict` or `refund_refused`.
 */
export async function refundPayment(
  host: RefundHost,
  id: string,
  asked: RefundRequest,
): Promise<PaymentRefund & { isNew: boolean }> {
  const [{ key }, rules] = [asked, host.refundRules];
  if (!rules) throw badInput(`The refunds of ${host.title} aren't simulated.`, "not_simulated");
  const request =
    key &&
    createHash("sha256")
      .update(JSON.stringify([id, asked]))
      .digest("base64");
  const earlierFor = ({ details, mode }: StoredPayment) => {
    if (!key) return undefined;
    if (rules.keysPerPayment) return details.refunds?.find((each) => each.key === key);
    return host.refunds.byKey(mode, key)?.refund;
  };
  let earlier: Refund | undefined;
  const payment = await host.amend(id, (before, at) => {
    const known = earlierFor(before);
    earlier = known && at < known.at + (rules.keyLifeMs ?? Infinity) ? known : undefined;
    if (earlier && earlier.request !== request) throw keyConflict();
    if (earlier) return {};
    if (before.status !== "succeeded") throw conflict("not_paid", "Only a payment that has been paid can be refunded.");
    if ((before.details.dispute?.status ?? "won") !== "won")
      throw conflict("charge_disputed", "A payment that has been charged back can't be refunded.");
    rules.admit?.(before, at);
    const amount = amountToRefund(before, asked.amount);
    const status = host.askProcessor();
    const number = (before.details.refunds?.length ?? 0) + 1;
    const refund = { ...asked, id: rules.idOf(before, number), status, amount, at, request };
    return { refund, events: (after) => rules.events?.(after, refund) ?? [] };
  });
  return { payment, refund: earlier ?? (payment.details.refunds?.at(-1) as Refund), isNew: !earlier };
}
