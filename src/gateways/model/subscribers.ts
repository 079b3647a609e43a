// What a gateway adds so that an application's subscribers can be tested, each on a clock of their own.

import type { PaymentDetails, PaymentRecord } from "../../shared/payment.ts";
import type { State } from "./command.ts";

export interface MovedField {
  name: string;
  /** A sentence that says where it went. */
  move: string;
}

export interface Billed {
  /** A period's length. */
  every: { months: number; ms: number };
  /** Neither a trial nor a proration is one. */
  periodsPaid: number;
  invoiceIds: string[];
  isFree: boolean;
  /** Its renewal has been drafted, and not yet tried. */
  isRenewing: boolean;
  lastPaymentId: string | undefined;
  /** The payment that an incomplete subscription waits for. */
  firstPaymentId: string | undefined;
  /** One that it could be changed to. */
  otherPrice: string | undefined;
}

export interface SubscriberTesting {
  /** The gaps between the tries of a renewal. */
  retriesMs: number[];
  /** Whether a subscription ends with its last try, or stays to be paid. */
  cancelsUnpaid: boolean;
  /** False when the user hasn't said which. */
  isEndingKnown: boolean;
  /** How long an event is retried, and how long it can be sent again by hand. */
  lateMs: number;
  againMs: number;
  types: {
    checkoutDone: string;
    ended: string;
    /** Those that an application may go by at a signup. */
    signup: string[];
    /** All that an application is likely to go by. */
    decisive: string[];
    /** Two that say the same. */
    paid: [string, string];
  };
  /** The one that events have. */
  version: string;
  movedFields: MovedField[];
  /** What a buyer types at the checkout. */
  asBuyer(email: string): PaymentDetails;
  isCheckout(payment: PaymentRecord): boolean;
  billed(state: State, subscriptionId: string): Billed;
}
