// Every change to a payment other than settling it.

import { badInput, conflict } from "../../shared/errors.ts";
import {
  type PaymentDetails,
  type PaymentRefund,
  type Refund,
  refundOf,
  type StoredPayment,
} from "../../shared/payment.ts";
import type { RefundAnswer, RefundStatus } from "../../shared/vocabulary.ts";
import type { Amendment } from "../event.ts";
import type { Gateway } from "../gateway.ts";
import type { Command } from "./command.ts";
import { expiryOf } from "./expiry.ts";
import { nextTryOf, notPending, paymentIn } from "./settle.ts";

const withRefund = (refunds: Refund[] = [], refund: Refund) =>
  refunds.some(({ id }) => id === refund.id)
    ? refunds.map((each) => (each.id === refund.id ? refund : each))
    : [...refunds, refund];

export const amendPayment =
  (id: string, decide: (payment: StoredPayment, now: number) => Amendment): Command<StoredPayment> =>
  (state, now) => {
    const before = paymentIn(state, id);
    const {
      status = before.status,
      expiresAt = before.expiresAt,
      externalId = before.externalId,
      details,
      refund,
      events,
      withdraws,
    } = decide(before, now);
    const paidAt = status === "succeeded" ? (before.paidAt ?? now) : before.paidAt;
    const payment = { ...before, status, expiresAt, externalId, paidAt, details: { ...before.details, ...details } };
    if (refund) payment.details.refunds = withRefund(before.details.refunds, refund);
    const timers = expiryOf(payment, before.status);
    return { writes: [{ payment, refund, withdraws, timers, events: events?.(payment, now) }], answer: payment };
  };

export function cancelPayment({ model: { cancel }, title }: Gateway, id: string): Command<StoredPayment> {
  if (!cancel) throw badInput(`A payment of ${title} can't be canceled from here.`, "not_simulated");
  return amendPayment(id, (payment) => {
    if (payment.status !== "pending" && payment.status !== "canceled") throw notPending(payment);
    return cancel(payment);
  });
}

/** Whether its buyer can still pay it at checkout. */
export const isPayable = (gateway: Gateway, payment: StoredPayment) =>
  payment.status === "pending" || nextTryOf(gateway, payment) !== undefined;

/** The buyer has chosen how to pay, and leaves without paying yet. `choose` gives nothing if they can't. */
export const leaveWaiting = (
  gateway: Gateway,
  id: string,
  choose: (payment: StoredPayment) => PaymentDetails | undefined,
) =>
  amendPayment(id, (payment) => {
    const chosen = isPayable(gateway, payment) && choose(payment);
    if (!chosen) throw conflict("not_pending", "It can't be paid later.");
    const details = { ...nextTryOf(gateway, payment), ...chosen, isWaiting: true };
    const expiresAt = payment.details.waitingLifeMs && payment.createdAt + payment.details.waitingLifeMs;
    return { status: "pending", details, expiresAt, events: gateway.model.waitingEvents };
  });

export const resolveRefund = ({ payment, refund: { id } }: PaymentRefund, status: Exclude<RefundStatus, "pending">) =>
  amendPayment(payment.publicId, (before) => {
    const refund = refundOf(before, id);
    if (refund.status !== "pending" && refund.status !== status)
      throw conflict("not_pending", `The refund ${id} has already ${refund.status}.`);
    return { refund: { ...refund, status } };
  });

export function requireRefundAnswer({ model, title }: Gateway, answer: RefundAnswer): void {
  if (!model.processRefund && answer !== "succeeded")
    throw badInput(`A refund of ${title} can't be made ${answer} here. Use an API fault.`, "not_simulated");
}
