// What a gateway may add to the server: its payment API, and its part of the checkout page.

import type { FastifyInstance } from "fastify";
import type { ComponentChildren } from "preact";
import type { PaymentDetails, PaymentFilter, PaymentOpening, StoredPayment } from "../shared/payment.ts";
import type { Mode, Outcome } from "../shared/vocabulary.ts";

/** What the simulator lends to a payment API. */
export interface ApiHost {
  token: string | undefined;
  baseUrl(): string;
  warn(message: string): void;
  payments: {
    /** With an idempotency key that is known, it gives the first payment instead. */
    open(
      opening: PaymentOpening,
      idempotency?: { key: string; body: unknown },
    ): Promise<{ payment: StoredPayment; isNew: boolean }>;
    find(id: string, mode?: Mode): StoredPayment;
    byCheckoutToken(token: string): StoredPayment | undefined;
    list(
      filter: PaymentFilter,
      limit: number,
      startingAfter: string | undefined,
    ): { data: StoredPayment[]; has_more: boolean };
  };
  settle(id: string, outcome: Outcome): Promise<unknown>;
}

/** Adds its routes to a scope of its own, where it may also replace the body parser and the error handler. */
export type PaymentApi = (scope: FastifyInstance, host: ApiHost) => void;

export type CheckoutForm = Partial<Record<string, string>>;

export interface CheckoutState {
  payment: StoredPayment;
  /** What was sent, when the form is shown again. */
  form?: CheckoutForm;
  errors?: CheckoutForm;
}

export interface Checkout {
  /** What is being bought. */
  Summary(state: CheckoutState): ComponentChildren;
  /** The form's fields, above its buttons. */
  Fields(state: CheckoutState): ComponentChildren;
  /** What the form adds to the payment, or what is wrong with each of its fields. */
  read(payment: StoredPayment, form: CheckoutForm): { details: PaymentDetails } | { errors: CheckoutForm };
  /** Where the buyer goes afterwards. */
  returnUrl(payment: StoredPayment): string | undefined;
}
