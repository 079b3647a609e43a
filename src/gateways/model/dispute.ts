// (none) ──► open ──► won | lost

import { badInput, conflict } from "../../shared/errors.ts";
import { refundedOf } from "../../shared/payment.ts";
import type { DisputeStatus } from "../../shared/vocabulary.ts";
import type { Gateway } from "../gateway.ts";
import { amendPayment } from "./amend.ts";

/** The same status again makes no second event. */
export function moveDispute({ model: { disputeEvents }, title }: Gateway, id: string, status: DisputeStatus) {
  if (!disputeEvents) throw badInput(`The disputes of ${title} aren't simulated.`, "not_simulated");
  return amendPayment(id, (payment, now) => {
    const { dispute } = payment.details;
    if (dispute?.status === status) return {};
    if (payment.status !== "succeeded")
      throw conflict("not_paid", "Only a payment that has been paid can be disputed.");
    if (dispute && dispute.status !== "open")
      throw conflict("dispute_closed", `Its dispute is already ${dispute.status}.`);
    if (!dispute && status !== "open")
      throw conflict("not_disputed", `The payment ${id} has no dispute. Open one first.`);
    const { amount = payment.amount - refundedOf(payment), at = now } = dispute ?? {};
    if (amount === 0) throw conflict("fully_refunded", "The payment has already been refunded in full.");
    return { details: { dispute: { status, amount, at } }, events: disputeEvents, withdraws: true };
  });
}
