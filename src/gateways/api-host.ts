import type { FastifyInstance, FastifyRequest } from "fastify";
import type { HookladderError } from "../shared/errors.ts";
import type { Idempotency } from "../shared/objects.ts";
import type { Tree } from "../shared/paths.ts";
import type { PaymentDetails, PaymentFilter, PaymentOpening, PaymentRefund, StoredPayment } from "../shared/payment.ts";
import type { Mode, Outcome, RefundStatus } from "../shared/vocabulary.ts";
import type { Amendment } from "./event.ts";
import type { Command, State } from "./model/command.ts";
import type { RefundRules } from "./model/refund-rules.ts";

export interface HostedEndpoint {
  url: string;
  enabled: boolean;
  /** Null for all. */
  events: string[] | null;
  apiVersion: string | null;
}

/** What the simulator offers a payment API. */
export interface ApiHost {
  token: string | undefined;
  /** Whether a test makes the events, and not the simulator's own endpoints. */
  isUnderTest: boolean;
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
  /** For an API that manages webhook endpoints. A test sends only to the application's own URL, so there these do nothing. */
  endpoints: {
    /** Adds or changes the one with this name, and gives its secret. */
    put(mode: Mode, name: string, endpoint: HostedEndpoint): string;
    remove(mode: Mode, name: string): void;
  };
  /** Says which of a call's parameters were ignored and could matter. It replaces the search by `GatewayApi.ignored`. */
  noteIgnored(request: FastifyRequest, names: string[]): void;
  eventBody(id: string): string | undefined;
  state: State;
  /** In one transaction. With an idempotency key that is known, it gives the first answer instead. */
  run<Answer>(command: Command<Answer>, idempotency?: Idempotency): Promise<Answer>;
  /** What `run` answered to a key that is known. */
  earlier<Answer>(idempotency: Idempotency): { answer: Answer } | undefined;
  /** Moves a clock that objects are on, and fires their timers in order. */
  advanceClock(id: string, to: number): Promise<void>;
  /** Changes a payment and stores its events, in one transaction. `decide` may throw. */
  amend(id: string, decide: (payment: StoredPayment, now: number) => Amendment): Promise<StoredPayment>;
  payments: {
    /** With an idempotency key that is known, it gives the first payment instead. */
    open(opening: PaymentOpening, idempotency?: Idempotency): Promise<{ payment: StoredPayment; isNew: boolean }>;
    /** The payment of a key that is known. It refuses the key with another body. */
    byKey(idempotency: Idempotency): StoredPayment | undefined;
    find(id: string, mode?: Mode): StoredPayment;
    lookUp(id: string): StoredPayment | undefined;
    byCheckoutToken(token: string): StoredPayment | undefined;
    list(
      filter: PaymentFilter,
      limit: number,
      startingAfter: string | undefined,
    ): { data: StoredPayment[]; has_more: boolean };
  };
  refundRules: RefundRules | undefined;
  refunds: {
    find(id: string, mode?: Mode): PaymentRefund;
    byKey(mode: Mode, key: string): PaymentRefund | undefined;
  };
  /** The status that a new refund starts in. It throws `refund_refused` if that was staged. */
  askProcessor(): RefundStatus;
  settle(id: string, outcome: Outcome, another?: { details: PaymentDetails; isAnotherTry: boolean }): Promise<unknown>;
  /** Takes the money of a payment in the call that makes it, unless a test holds it back. Gives the payment as it is then. */
  charge(id: string): Promise<StoredPayment>;
}

/** Adds its routes to a scope of its own, where it may also replace the body parser and the error handler. */
export type PaymentApi = (scope: FastifyInstance, host: ApiHost) => void;
