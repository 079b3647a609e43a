import type { GatewayEvent } from "../../gateways/gateway.ts";
import type { OpenOrder } from "../app/open-order.ts";
import type { Sent, Tampering } from "../app/requests.ts";
import type { Session } from "./session.ts";

/** What an answer has to be. `forged` wants a 4xx; `no_error` wants a 2xx or a 4xx. */
export type Wanted = "accepted" | "forged" | "no_error" | "anything";

export interface Sending extends Tampering {
  /** Another check whose failure would cause this one's. */
  explainedBy?: string;
  mayBeDown?: boolean;
  mayBeLimited?: boolean;
}

export interface Exchange extends Sent {
  label: string;
  wanted: Wanted;
  /** For a forgery, the order that it must not fulfil. */
  order?: OpenOrder;
  explainedBy?: string;
  /** Set by a check that judges more than the status. */
  warning?: string;
}

export interface EffectRule {
  order: OpenOrder;
  times: number;

  /** The last request about the order. */
  after: Exchange;
  explainedBy?: string;
}

/** Thrown when the handler has stopped listening and doesn't come back. */
export class HandlerDown extends Error {}

/** One check's run: what it sent, what came back, and what it demands of the orders. */
export class Trial {
  readonly session: Session;
  readonly exchanges: Exchange[] = [];
  readonly effectRules: EffectRule[] = [];
  /** Said in place of the usual words when it passes. */
  note: string | undefined;
  /** Why it could show nothing. */
  skipped: string | undefined;
  /** A rate limiter's refusal says nothing of the handler behind it. */
  wasLimited = false;
  /** The request after which the handler was gone. */
  fatal: Exchange | undefined;

  durationMs = 0;

  constructor(session: Session) {
    this.session = session;
  }

  async send(label: string, wanted: Wanted, event: GatewayEvent, sending: Sending = {}): Promise<Exchange> {
    const { request, answer, signed } = await this.session.send(event, sending);
    const exchange = { label, wanted, request, answer, signed, explainedBy: sending.explainedBy };
    this.exchanges.push(exchange);
    if (answer.status === 429 && !sending.mayBeLimited) this.wasLimited = true;
    if (
      answer.error &&
      answer.error.code !== "timeout" &&
      !sending.mayBeDown &&
      (await this.session.rig.whyGone(this.session.handler))
    ) {
      throw new HandlerDown(answer.error.message);
    }
    return exchange;
  }

  expectEffects(order: OpenOrder, times: number, after: Exchange, explainedBy?: string): void {
    this.effectRules.push({ order, times, after, explainedBy });
  }

  /** Pays a fresh order, and demands that its event is accepted and fulfilled once. */
  async mustAccept(label: string, sendingFor: (event: GatewayEvent) => Sending = () => ({})): Promise<void> {
    const order = await this.session.order();
    const event = await order.settle();
    this.expectEffects(order, 1, await this.send(label, "accepted", event, sendingFor(event)));
  }

  /** Pays a fresh order, and sends only forgeries of its event. */
  async mustReject(forgeriesOf: (event: GatewayEvent, order: OpenOrder) => Record<string, Sending>): Promise<void> {
    const order = await this.session.order();
    const event = await order.settle();
    for (const [label, sending] of Object.entries(forgeriesOf(event, order))) {
      (await this.send(label, "forged", event, sending)).order = order;
    }
  }
}
