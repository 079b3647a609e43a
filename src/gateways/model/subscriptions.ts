// What a gateway with subscriptions lets a user do from outside its API: the merchant's part, the buyer's and the bank's.

import type { EventNote } from "../../shared/objects.ts";
import type { Proration, SubscriptionStatus } from "../../shared/subscription.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import type { Command, State } from "./command.ts";
import type { SubscriberTesting } from "./subscribers.ts";

export interface SubscriptionOpening {
  mode?: Mode;
  /** An id or a lookup key. */
  price?: string;
  quantity?: number;
  customer_id?: string;
  email?: string;
  external_id?: string;
  metadata?: Record<string, string>;
  trial_days?: number;
  card?: string;
}

export type SubscriptionAction =
  /** The period's end can be named by a flag or by its date. Without `by`, it is as the portal does it. */
  | { kind: "cancel"; at: "now" | "period_end"; by?: "flag" | "date" }
  | { kind: "resume" | "pay" }
  /** Unless there is one. */
  | { kind: "add_card" }
  | { kind: "change"; price?: string; quantity?: number; proration?: Proration }
  /** Without `times`, every try of that invoice fails. */
  | { kind: "fail_next"; times?: number };

/** Times are in milliseconds, on the subscription's own clock. */
export interface SubscriptionFacts {
  id: string;
  mode: Mode;
  status: SubscriptionStatus;
  customerId: string;
  email: string | null;
  currency: string;
  items: { price: string; name: string; quantity: number; unitAmount: number }[];
  /** Such as "month" or "3 months". */
  interval: string;
  period: Period;
  trialEndsAt: number | null;
  cancelAt: number | null;
  endedAt: number | null;
  createdAt: number;
  failsNext: boolean;
  /** Null for the main clock. */
  clockId: string | null;
}

export interface Period {
  start: number;
  end: number;
}

export interface InvoiceFacts {
  id: string;
  status: string;
  reason: string;
  amount: number;
  /** The one that it is for. */
  period: Period;
  attempts: number;
  paymentId: string | null;
  /** Of a draft that will go on by itself. */
  finalizesAt: number | null;
  createdAt: number;
}

export interface SubscriptionFilter {
  mode?: Mode;
  status?: SubscriptionStatus;
  customer_id?: string;
  starting_after?: string;
}

export interface Subscriptions {
  /** How long a renewal's invoice stays a draft. */
  draftMs: number;
  testing: SubscriberTesting;
  /** A buyer goes through the checkout. Answers with the subscription's id. */
  open(opening: SubscriptionOpening): Command<string>;
  act(id: string, action: SubscriptionAction): Command<unknown>;
  find(state: State, id: string): SubscriptionFacts | undefined;
  /** Newest first, as are the two below. */
  list(state: State, filter: SubscriptionFilter, limit: number): SubscriptionFacts[];
  invoicesOf(state: State, id: string, limit: number): InvoiceFacts[];
  /** When an event happened, on the subscription's clock. */
  timeOf(event: EventNote): number;
}
