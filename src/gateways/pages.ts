// What a gateway may add to the server: its payment API, and its part of the checkout page.

import type { FastifyInstance } from "fastify";
import type { ComponentChildren } from "preact";
import type { HookladderError } from "../shared/errors.ts";
import type { Tree } from "../shared/paths.ts";
import type { PaymentDetails, PaymentFilter, PaymentOpening, PaymentRefund, StoredPayment } from "../shared/payment.ts";
import type { Mode, Outcome, RefundStatus } from "../shared/vocabulary.ts";
import type { Amendment } from "./event.ts";

/** What the simulator lends to a payment API. */
export interface ApiHost {
  token: string | undefined;
  baseUrl(): string;
  warn(message: string): void;
  title: string;
  /** As `gateway_options` gave them. */
  options: Tree;
  /** The account's state. It is another object after every change, and after a reset. */
  account(): Tree;
  now(): number;
  refusalOf(error: unknown): HookladderError;
  /** The secrets that webhooks are signed with, for a gateway whose API takes the same key. */
  secrets(): { secret: string; mode: Mode; wasGiven: boolean }[];
  /** Lets a payment's `notify` name these URLs. It refuses one that no endpoint could have. */
  admitRecipients(urls: string[], mode: Mode, secret: string): void;
  eventBody(id: string): string | undefined;
  /** Changes a payment and stores its events, in one transaction. `decide` may throw. */
  amend(id: string, decide: (payment: StoredPayment, now: number) => Amendment): Promise<StoredPayment>;
  payments: {
    /** With an idempotency key that is known, it gives the first payment instead. */
    open(
      opening: PaymentOpening,
      idempotency?: { key: string; body: unknown },
    ): Promise<{ payment: StoredPayment; isNew: boolean }>;
    /** The payment of a key that is known. It refuses the key with another body. */
    byKey(mode: Mode, idempotency: { key: string; body: unknown }): StoredPayment | undefined;
    find(id: string, mode?: Mode): StoredPayment;
    lookUp(id: string): StoredPayment | undefined;
    byCheckoutToken(token: string): StoredPayment | undefined;
    list(
      filter: PaymentFilter,
      limit: number,
      startingAfter: string | undefined,
    ): { data: StoredPayment[]; has_more: boolean };
  };
  refunds: {
    find(id: string, mode?: Mode): PaymentRefund;
    byKey(mode: Mode, key: string): PaymentRefund | undefined;
    /** The status that a new refund starts in. It throws `refund_refused` if that was staged. */
    askProcessor(): RefundStatus;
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
  /** Where amounts aren't whole units. */
  /** Whether the method also matters to a payment that fails or expires. */
  readsEveryEnding?: boolean;
  /** What a payment becomes when the buyer leaves it to be paid later, if it can be. */
  later?(payment: StoredPayment): PaymentDetails | undefined;
  /** Where the buyer goes afterwards. */
  returnUrl(payment: StoredPayment): string | undefined;
}
