// pending ──► succeeded | expired | failed;   expired | failed ──► succeeded, as a late payment

import { badInput, conflict, notFound } from "../../shared/errors.ts";
import type { Tree } from "../../shared/paths.ts";
import type { PaymentDetails, PaymentRecord, StoredPayment } from "../../shared/payment.ts";
import type { Outcome, PaymentStatus } from "../../shared/vocabulary.ts";
import { primaryEvent } from "../event.ts";
import { type Gateway, gatewayFor } from "../gateway.ts";
import type { Command, State } from "./command.ts";
import { expiryOf } from "./expiry.ts";
import { outcomeEvents } from "./outcome.ts";

export interface Settlement {
  outcome?: Outcome;
  amount?: number;
  currency?: string;
  method?: string;
  set?: Tree;
  /** What the buyer chose and typed at checkout. */
  details?: PaymentDetails;
  /** The endings after which it may still succeed. */
  lateAfter?: PaymentStatus[];
  /** The buyer tries a failed payment again, if the gateway lets them. */
  isAnotherTry?: boolean;
  /** For a caller that sends its own. */
  withoutEvents?: boolean;
}

export const notPending = ({ publicId, status }: PaymentRecord) =>
  conflict("not_pending", `The payment ${publicId} has already ${status === "canceled" ? "been canceled" : status}.`);

export function paymentIn(state: State, id: string): StoredPayment {
  const payment = state.payment(id);
  if (!payment) throw notFound(`No payment ${id}.`);
  return payment;
}

export const nextTryOf = ({ model }: Gateway, payment: PaymentRecord) =>
  payment.status === "failed" ? model.nextTry?.(payment) : undefined;

/** Answers with the primary event's id, if the outcome has one. The same outcome again makes no second event. */
export const settlePayment =
  (gateway: Gateway, id: string, settlement: Settlement): Command<string | undefined> =>
  (state, now) => {
    const before = paymentIn(state, id);
    const { outcome = "succeeded", amount = before.amount, currency = before.currency, method } = settlement;
    const nextTry = nextTryOf(gateway, before);
    if (before.status !== "pending" && !(settlement.isAnotherTry && nextTry)) {
      if (before.status === outcome) {
        const hasEvent = gatewayFor(gateway, before.details).model.outcomeTypes[outcome];
        const answer = hasEvent ? state.lastEventOf(before) : undefined;
        if (answer || !hasEvent) return { writes: [], answer };
      }
      const isLate = outcome === "succeeded" && settlement.lateAfter?.includes(before.status);
      if (!isLate) throw notPending(before);
    }
    const details = { ...before.details, ...nextTry, ...settlement.details, ...(method && { method }) };
    const own = gateway.model.settle?.({ ...before, details }, outcome);
    if (own && (settlement.set || amount !== before.amount || method === "delayed"))
      throw badInput(
        "A subscription or a hold is paid in full and by card, and its events can't be edited.",
        "not_simulated",
      );
    if (own) {
      const { writes, answer } = own(state, now);
      return { answer, writes: settlement.withoutEvents ? writes.filter((write) => !("objectId" in write)) : writes };
    }
    const payment = {
      ...before,
      status: outcome,
      amount,
      currency,
      details,
      paidAt: outcome === "succeeded" ? now : null,
    };
    const events = settlement.withoutEvents ? [] : outcomeEvents(gateway, payment, outcome, now, settlement.set);
    return {
      writes: [
        { payment, events, timers: expiryOf(payment, before.status, nextTryOf(gateway, payment) !== undefined) },
      ],
      answer: primaryEvent(events)?.id,
    };
  };
