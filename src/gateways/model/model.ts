import type { GatewayObject } from "../../shared/objects.ts";
import type { PaymentDetails, PaymentFacts, PaymentOpening, PaymentRecord } from "../../shared/payment.ts";
import type { Outcome, RefundAnswer, RefundStatus } from "../../shared/vocabulary.ts";
import type { PaymentApi } from "../api-host.ts";
import type { Amendment, GatewayEvent } from "../event.ts";
import type { Command, State, Write } from "./command.ts";
import type { RefundRules } from "./refund-rules.ts";
import type { Subscriptions } from "./subscriptions.ts";

/** A kind of object besides payments. */
export interface ObjectKind<Body = unknown> {
  name: string;
  routes?: PaymentApi;
  /** What a timer does, at `now` on the object's clock. It can't refuse, since nobody asked. */
  onTimer?(name: string, object: GatewayObject<Body>, state: State, now: number): Write[];
}

/** What a gateway puts into the payment commands of this folder, which all share, and what else it keeps. */
export interface Model {
  /** The type of the event that tells of each outcome. An outcome that is missing here sends nothing. */
  outcomeTypes: { succeeded: string } & Partial<Record<Outcome, string>>;
  /** The events of an outcome: none, one or several. The one that `primaryEvent` picks takes `id`, if that is given. */
  events(payment: PaymentFacts, outcome: Outcome, at: number, id?: string): GatewayEvent[];
  /** The events of a payment that has just begun to wait for its money. */
  waitingEvents?(payment: PaymentFacts, at: number): GatewayEvent[];
  /** The methods with which a payment waits for its money as soon as they are chosen. */
  waitsWith?: string[];
  /** What becomes of a payment that can still be paid when its time is up. Without this, it expires. */
  atExpiry?(payment: PaymentFacts): "expires" | "expires untold" | "stays";
  /** What is different about the next try of a failed payment, if the buyer gets one. */
  nextTry?(payment: PaymentFacts): PaymentDetails | undefined;
  /** Ends a payment that is part of something larger, such as an invoice's, in place of the shared command. */
  settle?(payment: PaymentRecord, outcome: Outcome): Command<string | undefined> | undefined;
  /** May refuse a new payment. */
  admit?(opening: PaymentOpening, state: State): void;
  /** What becomes of a pending payment that is canceled from outside the API. */
  cancel?(payment: PaymentFacts): Amendment;
  /** The status that a refund starts in when the processor answers so. Without this, every refund succeeds. */
  processRefund?(answer: RefundAnswer): RefundStatus;
  /** Without these it has no refunds. */
  refunds?: RefundRules;
  /** The events of a payment whose dispute has just been opened or ended. Without this it has no disputes. */
  disputeEvents?(payment: PaymentRecord, at: number): GatewayEvent[];
  kinds?: ObjectKind[];
  subscriptions?: Subscriptions;
}
