// All that differs from one sender of webhooks to the next. Nothing here does any I/O.

import type * as z from "zod";
import type { GatewayTerms } from "../shared/input/gateway-fields.ts";
import type { ValueKind } from "../shared/input/scalars.ts";
import type { Tree } from "../shared/paths.ts";
import type { PaymentDetails } from "../shared/payment.ts";
import type { TimeZone } from "../shared/time.ts";
import type { Mode } from "../shared/vocabulary.ts";
import type { PaymentApi } from "./api-host.ts";
import type { Checkout, Page } from "./checkout.ts";
import type { GatewayEvent } from "./event.ts";
import { formatAmount } from "./indonesia.ts";
import type { Model } from "./model/model.ts";
import type { BodyFormat } from "./signing/formats.ts";
import type { Signer } from "./signing/signer.ts";
import type { GatewayTesting, UnpaidOutcome, UnpaidRules } from "./testing.ts";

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

export interface Retried {
  mode: Mode;
  /** Of the last attempt that failed. Null without one, or without an answer. */
  lastStatus(): number | null;
}

/** How its webhooks are sent, and sent again. */
export interface DeliveryPolicy {
  /** The gaps between attempts. */
  ladderMs: readonly number[];
  deadlineMs: number;
  endpointsPerMode: number;
  /** How long the old secret goes on signing after a rotation. */
  graceMs: number;
  /** Whether a handler's answer ends the delivery. */
  acknowledges(answer: { status: number | null; body: string | null }): boolean;
  /** The gaps that one delivery gets of the ladder in force, where that isn't always all of them. */
  retries?(ladderMs: readonly number[], delivery: Retried): readonly number[];
  redirects?: { statuses: readonly number[]; mostHops: number };
  /** Whether a disabled endpoint loses its events. Otherwise they are held. */
  dropsWhileDisabled?: boolean;
  /** Whether a delivery stays as it was although this attempt was acknowledged. */
  goesOnAfterAck?(attempt: { isResend: boolean; isUnfinished: boolean }): boolean;
}

export interface GatewayApi {
  /** Where the real one is. */
  hosts: readonly string[];
  /** Finds its libraries among a project's dependencies. */
  sdkPattern: RegExp;
  /** How its keys begin. */
  keyPrefixes: Readonly<Record<string, Mode>>;
  /** The parameters that are reported when a call has them, since the simulator ignores them. */
  ignored?: string;
  /** A key that it takes. */
  key(mode: Mode, token: string | undefined, secret: string | undefined): string;
  /** For a Node SDK with no setting for its host: the shipped script that points it at the simulator. */
  preload?: { file: string; sdk: string };
  load(): Promise<PaymentApi>;
}

export interface Gateway extends GatewayTerms {
  /** What `--gateway` calls it, and a database remembers it by. */
  name: string;
  title: string;
  description: string;
  /** The absolute path of a user's own profile. */
  file?: string;

  currency: string;
  /** The one that times are shown in. */
  timeZone: TimeZone;
  /** For a gateway that is known to count in minor units. */
  formatAmount?(amount: number, currency: string): string;
  /** How many of an amount's digits stand after the point. Without this, none do. */
  decimalsOf?(currency: string): number;
  ids: { event: IdKind; payment: IdKind };
  ping?: { type: string; event(mode: Mode, at: number): GatewayEvent };
  shape: PayloadShape;
  format: BodyFormat;
  signer: Signer;

  delivery: DeliveryPolicy;
  model: Model;
  api?: GatewayApi;
  /** Without a checkout of its own, the page has just its buttons. */
  loadCheckout?(): Promise<Checkout>;
  /** Its other pages for the buyer. Each is at `/NAME/ID`. */
  pages?: Record<string, () => Promise<Page>>;
  testing: GatewayTesting<Gateway>;

  /** What `gateway_options` may hold, and the same gateway under such options. */
  options?: { schema: z.ZodType; values: Tree; with(given: Tree): Gateway };
  /** The same gateway as an application sees it whose payments are like this one. */
  adaptedTo?(details: PaymentDetails): Gateway;
}

export const amountText = (gateway: Gateway, amount: number, currency: string) =>
  (gateway.formatAmount ?? formatAmount)(amount, currency);

/** The ways of not being paid that it tells a handler of. */
export const unpaidOutcomesOf = ({ model }: Gateway) =>
  (["expired", "failed"] as const).filter((each) => model.outcomeTypes[each]);

export const unpaidRules = ({ testing }: Gateway, outcome: UnpaidOutcome): UnpaidRules =>
  testing.unpaidRules?.[outcome] ?? { thenPaid: "fail", afterPaid: "fail" };

export const gatewayFor = (gateway: Gateway, details: PaymentDetails) => gateway.adaptedTo?.(details) ?? gateway;

/** All that it takes to judge a signature. */
export type Signing = Pick<Gateway, "name" | "title" | "signer">;
