// All that differs from one sender of webhooks to the next. Nothing here does any I/O.

import type { GatewayTerms } from "../shared/input/gateway-fields.ts";
import type { ValueKind } from "../shared/input/scalars.ts";
import type { Tree } from "../shared/paths.ts";
import type { PaymentFacts } from "../shared/payment.ts";
import type { Mode, Outcome } from "../shared/vocabulary.ts";
import type { Checkout, PaymentApi } from "./pages.ts";
import type { BodyFormat } from "./signing/formats.ts";
import type { Signer } from "./signing/signer.ts";

export interface GatewayEvent {
  id: string;
  type: string;
  payload: Tree;
  /** What the signer will need besides the id and the body. It is stored with the event. */
  context?: string;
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
  make(): string;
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
  /** The gaps between attempts. */
  ladderMs: readonly number[];
  deadlineMs: number;
  endpointsPerMode: number;
  /** How long the old secret goes on signing after a rotation. */
  graceMs: number;

  ids: { event: IdKind; payment: IdKind };
  /** The type of the event that tells of each outcome. An outcome that is missing here sends nothing. */
  outcomeTypes: { succeeded: string } & Partial<Record<Outcome, string>>;
  /** The events of an outcome: none, one or several. The last one tells of it, and takes `id` if that is given. */
  events(payment: PaymentFacts, outcome: Outcome, at: number, id?: string): GatewayEvent[];
  ping?: { type: string; event(mode: Mode, at: number): GatewayEvent };

  /** Real events that are about no order, in their real shapes. `payment` is one that they may mention. */
  otherEvents?(payment: PaymentFacts, at: number): GatewayEvent[];
  /** Whether it says that one payment may be told under two event ids. */
  repeatsEvents?: boolean;
  /** Whether it only ever takes its own currency. */
  hasOneCurrency?: boolean;

  shape: PayloadShape;
  format: BodyFormat;
  signer: Signer;
  /** Whether a handler's answer ends the delivery. */
  acknowledges(answer: { status: number | null; body: string | null }): boolean;

  /** A key that its payment API takes. */
  apiKey?(mode: Mode, token: string | undefined): string;
  /** These two load only when a server needs them. Without a checkout of its own, the page has just its buttons. */
  loadApi?(): Promise<PaymentApi>;
  loadCheckout?(): Promise<Checkout>;
}

/** The ways of not being paid that it tells a handler of. */
export const lapsesOf = ({ outcomeTypes }: Gateway) =>
  (["expired", "failed"] as const).filter((each) => outcomeTypes[each]);
