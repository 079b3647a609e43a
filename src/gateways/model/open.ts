// The commands that make a payment.

import { conflict } from "../../shared/errors.ts";
import type { Tree } from "../../shared/paths.ts";
import type { PaymentOpening } from "../../shared/payment.ts";
import { HOUR_MS } from "../../shared/time.ts";
import type { Outcome, PaymentStatus } from "../../shared/vocabulary.ts";
import { primaryEvent } from "../event.ts";
import type { Gateway } from "../gateway.ts";
import type { Command, State } from "./command.ts";
import { expiryOf } from "./expiry.ts";
import { outcomeEvents, requireEventFor } from "./outcome.ts";

const DEFAULT_AMOUNT = 150_000;
const DEFAULT_EXPIRY_MS = HOUR_MS;

function draft(gateway: Gateway, opening: PaymentOpening, status: PaymentStatus, state: State, now: number) {
  const { payment_id, mode = "test", details = {}, expiresInMs = DEFAULT_EXPIRY_MS } = opening;
  opening.admit?.();
  if (payment_id && state.payment(payment_id)) {
    throw conflict(
      "payment_exists",
      `The payment ${payment_id} already exists. To settle it, give its id without an amount or order.`,
    );
  }
  gateway.model.admit?.(opening, state);
  return {
    publicId: payment_id ?? gateway.ids.payment.make(mode),
    mode,
    status,
    amount: opening.amount ?? DEFAULT_AMOUNT,
    currency: opening.currency ?? gateway.currency,
    externalId: opening.external_id ?? null,
    merchantRef: opening.merchant_ref ?? null,
    details,
    createdAt: now,
    expiresAt: now + expiresInMs,
    paidAt: status === "succeeded" ? now : null,
  };
}

/** One that waits for its buyer. Answers with its id. */
export const openPayment =
  (gateway: Gateway, opening: PaymentOpening): Command<string> =>
  (state, now) => {
    const payment = draft(gateway, opening, "pending", state, now);
    const events = payment.details.isWaiting ? gateway.model.waitingEvents?.(payment, now) : undefined;
    return { writes: [{ payment, events, timers: expiryOf(payment) }], answer: payment.publicId };
  };

/** One that has already ended. */
export const settledPayment =
  (
    gateway: Gateway,
    request: PaymentOpening & { outcome?: Outcome; set?: Tree },
  ): Command<{ payment_id: string; event_id: string }> =>
  (state, now) => {
    const { outcome = "succeeded" } = request;
    requireEventFor(gateway, outcome);
    const payment = draft(gateway, request, outcome, state, now);
    const events = outcomeEvents(gateway, payment, outcome, now, request.set);
    return {
      writes: [{ payment, events }],
      answer: { payment_id: payment.publicId, event_id: primaryEvent(events)?.id ?? "" },
    };
  };
