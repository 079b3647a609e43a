// A gateway's part of the checkout page, and its other pages for the buyer.

import type { ComponentChildren } from "preact";
import type { PaymentDetails, StoredPayment } from "../shared/payment.ts";
import type { Command, State } from "./model/command.ts";

export type CheckoutForm = Partial<Record<string, string>>;

export interface CheckoutState {
  payment: StoredPayment;
  /** What was sent, when the form is shown again. */
  form?: CheckoutForm;
  errors?: CheckoutForm;
}

/** A page about one object, whose id is all the authority that it needs. */
export interface Page {
  title: string;
  /** Undefined when there is no such object. `errors` are those of the form that was just refused. */
  render(state: State, id: string, errors: CheckoutForm): ComponentChildren | undefined;
  /** Answers with where the buyer goes next, if that is another page, or with what went wrong after all. */
  submit(id: string, form: CheckoutForm): Command<{ next?: string; problem?: string }>;
}

export interface Checkout {
  /** What is being bought. */
  Summary(state: CheckoutState): ComponentChildren;
  /** The form's fields, above its buttons. */
  Fields(state: CheckoutState): ComponentChildren;
  /** What the form adds to the payment, or what is wrong with each of its fields. */
  read(payment: StoredPayment, form: CheckoutForm): { details: PaymentDetails } | { errors: CheckoutForm };
  /** Whether the method also matters to a payment that fails or expires. */
  readsEveryEnding?: boolean;
  /** What a payment becomes when the buyer leaves it to be paid later, if it can be. */
  later?(payment: StoredPayment): PaymentDetails | undefined;
  /** Where a buyer goes who gives up. */
  backUrl?(payment: StoredPayment): string | undefined;
  /** Where the buyer goes afterwards. */
  returnUrl(payment: StoredPayment): string | undefined;
}
