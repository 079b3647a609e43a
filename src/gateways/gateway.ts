// All that differs from one sender of webhooks to the next. Nothing here does any I/O.

import type * as z from "zod";
import { formatAmount } from "../shared/input/amount.ts";
import type { GatewayTerms } from "../shared/input/gateway-fields.ts";
import type { ValueKind } from "../shared/input/scalars.ts";
import type { Tree } from "../shared/paths.ts";
import type { PaymentDetails, PaymentFacts } from "../shared/payment.ts";
import type { Mode, Outcome } from "../shared/vocabulary.ts";
import type { GatewayEvent } from "./event.ts";
import type { OwnCheck } from "./own-checks.ts";
import type { Checkout, PaymentApi } from "./pages.ts";
import type { BodyFormat } from "./signing/formats.ts";
import type { Signer } from "./signing/signer.ts";

export type Lapse = Exclude<Outcome, "succeeded">;

/** Whether a handler has to cope: "warn" where that is debatable, and false where it would be a false alarm. */
export interface LapseRules {
  thenPaid: "fail" | "warn" | false;
  afterPaid: "fail" | "warn" | false;
  /** A check of the gateway's own that takes the place of `event-order` for it. */
  checkedBy?: string;
}

/** Where things are in the body of a paid event, as dotted paths. */
export interface PayloadShape {
  /** Every path that `set` may change, with the kind of value that belongs there. */
  paths: Readonly<Record<string, ValueKind>>;
  idPath?: string;
  typePath?: string;
  /** Those that hold the amount that was paid. */
  amountPaths: readonly string[];
  /** Those besides the type that a handler may rightly take to mean "paid". */
  statusPaths: readonly string[];
  /** Those that say which order or payment it is about. */
  orderPaths: readonly string[];
  /** A status that the gateway is known to send beside the type, which a careful handler also reads. */
  statusPath?: string;
  /** One that holds text which a buyer typed. */
  freeTextPath?: string;
}

export interface IdKind {
  make(mode?: Mode): string;
  /** A regular expression that matches a whole id. */
  pattern: string;
}

export interface Gateway extends GatewayTerms {
  /** What `--gateway` calls it, and a database remembers it by. */
  name: string;
  title: string;
  description: string;
  /** The absolute path of a user's own profile. */
  file?: string;

  currency: string;
  /** For a gateway that is known to count in minor units. */
  formatAmount?(amount: number, currency: string): string;
  /** The gaps between attempts. */
  ladderMs: readonly number[];
  deadlineMs: number;
  endpointsPerMode: number;
  /** How long the old secret goes on signing after a rotation. */
  graceMs: number;
  /** Where its own ladder is shorter in test mode. */
  retriesInTestMode?: number;
  /** How many retries an answer allows, where that isn't always the whole ladder. */
  retriesAfter?(status: number | null): number;
  redirects?: { statuses: readonly number[]; mostHops: number };
  /** Whether a disabled endpoint loses its events. Otherwise they are held. */
  dropsWhileDisabled?: boolean;
  /** Whether retries go on after a manual resend has been acknowledged. */
  resendKeepsRetries?: boolean;
  /** How soon it asks handlers to answer. */
  advisedAnswerMs?: number;

  ids: { event: IdKind; payment: IdKind };
  /** The type of the event that tells of each outcome. An outcome that is missing here sends nothing. */
  outcomeTypes: { succeeded: string } & Partial<Record<Outcome, string>>;
  /** The events of an outcome: none, one or several. The one that `tellingEvent` picks takes `id`, if that is given. */
  events(payment: PaymentFacts, outcome: Outcome, at: number, id?: string): GatewayEvent[];
  /** The events of a payment that has just begun to wait for its money. */
  waitingEvents?(payment: PaymentFacts, at: number): GatewayEvent[];
  /** Whether the buyer may try a failed payment again, and what is different about the next try. */
  nextTry?(payment: PaymentFacts): PaymentDetails | undefined;
  /** What a payment needs, for its API to know it. The audit's payments are given this. */
  begun?: PaymentDetails;
  lapses?: Partial<Record<Lapse, LapseRules>>;
  ping?: { type: string; event(mode: Mode, at: number): GatewayEvent };

  /** Real events that are about no order, in their real shapes. `payment` is one that they may mention. */
  otherEvents?(payment: PaymentFacts, at: number): GatewayEvent[];
  /** Whether it says that one payment may be told under two event ids. */
  repeatsEvents?: boolean;
  /** Whether an order can have only one open payment. */
  hasUniqueOrders?: boolean;
  /** Whether it only ever takes its own currency. */
  hasOneCurrency?: boolean;

  /** Whether a payment's events are the same by every method. */
  methodsSendAlike?: boolean;
  /** Whether a payment can be canceled from outside its API, with no event. */
  cancelsUntold?: boolean;
  /** Whether its API has answers for a refund that the processor refuses or leaves unresolved. */
  stagesRefunds?: boolean;

  /** Checks of its own, and changes to the common ones. */
  checks?: OwnCheck[];

  /** What `gateway_options` may hold, and the same gateway under such options. */
  options?: { schema: z.ZodType; values: Tree; with(given: Tree): Gateway };
  /** The same gateway as an application sees it whose payments are like this one. */
  suitedTo?(details: PaymentDetails): Gateway;
  /** Set when the application's payments leave the buyer no choice of method. */
  hasFixedMethod?: boolean;
  /** Other events that a sound handler may go by. */
  alternatives?(): Gateway[];
  /** Ways in which handlers misread its signature. */
  misreadings?: { cause: string; signer: Signer }[];

  shape: PayloadShape;
  format: BodyFormat;
  signer: Signer;
  /** Whether a handler's answer ends the delivery. */
  acknowledges(answer: { status: number | null; body: string | null }): boolean;

  /** A key that its payment API takes. */
  apiKey?(mode: Mode, token: string | undefined, secret: string | undefined): string;
  /** Whether its API gives an event by its id. */
  servesEvents?: boolean;
  /** For a Node SDK with no setting for its host: the shipped script that points it at the simulator. */
  preload?: { file: string; sdk: string };
  /** These two load only when a server needs them. Without a checkout of its own, the page has just its buttons. */
  loadApi?(): Promise<PaymentApi>;
  loadCheckout?(): Promise<Checkout>;
}

export const amountText = (gateway: Gateway, amount: number, currency: string) =>
  (gateway.formatAmount ?? formatAmount)(amount, currency);

/** The ways of not being paid that it tells a handler of. */
export const lapsesOf = ({ outcomeTypes }: Gateway) =>
  (["expired", "failed"] as const).filter((each) => outcomeTypes[each]);

export const lapseRules = ({ lapses }: Gateway, lapse: Lapse): LapseRules =>
  lapses?.[lapse] ?? { thenPaid: "fail", afterPaid: "fail" };

export const gatewayFor = (gateway: Gateway, details: PaymentDetails) => gateway.suitedTo?.(details) ?? gateway;

/** The methods that make a difference to a handler. */
export const tellingMethodsOf = ({ methods, methodsSendAlike }: Gateway): readonly string[] =>
  methodsSendAlike ? [] : (methods ?? []);

/** All that it takes to judge a signature. */
export type Signing = Pick<Gateway, "name" | "title" | "signer">;
