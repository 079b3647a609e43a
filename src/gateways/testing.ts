// What a gateway tells the harness: what is fair to ask of a handler, and its own checks as data.

import type { PaymentDetails, PaymentFacts } from "../shared/payment.ts";
import type { Outcome, PaymentStatus } from "../shared/vocabulary.ts";
import type { GatewayEvent } from "./event.ts";
import type { Forging } from "./signing/request.ts";
import type { Signer } from "./signing/signer.ts";

export type UnpaidOutcome = Exclude<Outcome, "succeeded">;

/** Whether a handler has to cope: "warn" where that is debatable, and false where it would be a false alarm. */
export interface UnpaidRules {
  thenPaid: "fail" | "warn" | false;
  afterPaid: "fail" | "warn" | false;
  /** A check of the gateway's own that takes the place of `event-order` for it. */
  checkedBy?: string;
}

/** One request about an order. */
export interface CaseStep {
  label: string;
  /** What becomes of the payment at the gateway first, so that its API agrees. */
  becomes?: { status?: PaymentStatus; details?: PaymentDetails };
  event(payment: PaymentFacts, at: number): GatewayEvent | undefined;
  /** Default: it has to be accepted. */
  wanted?: "forged" | "anything";
  forging?: Forging;
  /** It is sent only once the order has been fulfilled. */
  followsEffect?: boolean;
}

/** What happens to one fresh order. It has to be fulfilled if its payment has succeeded by the end. */
export interface CheckCase {
  steps: CaseStep[];
  severity?: "warn";
  /** Another check whose failure would cause this one's. */
  explainedBy?: string;
}

/** With the id of a common check, it changes that one and adds its cases. */
export interface OwnCheck {
  id: string;
  sends?: string;
  sound?: string;
  consequence?: string;
  fix?: string;
  notApplicable?: string | false;
  warnsOnly?: boolean;
  /** Whether the gateway or a buyer can really cause it, which decides its weight. */
  weight?: string;
  cases?: CheckCase[];
}

export interface GatewayTesting<Variant> {
  checks?: OwnCheck[];
  unpaidRules?: Partial<Record<UnpaidOutcome, UnpaidRules>>;
  /** Real events that are about no order, in their real shapes. `payment` is one that they may mention. */
  otherEvents?(payment: PaymentFacts, at: number): GatewayEvent[];
  /** The same gateway, for a sound handler that goes by other events. */
  alternatives?(): Variant[];
  /** The same gateway sending what a faulty handler does take, each with what is wrong with such a handler. */
  otherForms?(): { cause: string; gateway: Variant }[];
  /** What often keeps a handler from finding its order in a paid event. */
  silenceHint?: string;
  /** What a payment needs, for its buyer to be sent back before the money has come. */
  waiting?: PaymentDetails;
  /** What a paid payment needs, for it to be refunded. */
  refundable?: PaymentDetails;
  /** Why a handler would never hear of a refund. */
  whyNoRefunds?: string;
  /** Ways in which handlers misread its signature. */
  misreadings?: { cause: string; signer: Signer }[];
  /** What a payment needs, for its API to know it. The audit's payments are given this. */
  begun?: PaymentDetails;
  /** For a gateway that has no one field for the order. Its events then don't depend on a payment's `externalId`. */
  orderFields?(payment: PaymentFacts): { own?: string; others: Record<string, string> };
  /** What an application would send again, with a second payment for the same order. */
  repeatedDetails?(first: PaymentDetails): PaymentDetails;
  /** The methods that a buyer may choose, and that make a difference to a handler. */
  methods?: readonly string[];
  /** How soon it asks handlers to answer. */
  advisedAnswerMs?: number;
  /** Whether an outcome may be told in several events. */
  hasSeveralEvents?: boolean;
  /** Whether it says that one payment may be told under two event ids. */
  repeatsEvents?: boolean;
  /** Whether it only ever takes its own currency. */
  hasOneCurrency?: boolean;
}
