import type { GatewayEvent } from "../../gateways/event.ts";
import type { Reading } from "../../shared/config/app.ts";
import { SECOND_MS } from "../../shared/time.ts";
import type { OpenOrder, OwnEvent } from "../app/open-order.ts";
import type { Sent, Tampering } from "../app/requests.ts";
import type { Need } from "./needs.ts";
import type { Session } from "./session.ts";

/** What an answer has to be. `forged` wants a 4xx; `no_error` wants a 2xx or a 4xx. */
export type Wanted = "accepted" | "forged" | "no_error" | "anything";

export type Severity = "fail" | "warn";

export interface Sending extends Tampering {
  /** Another check whose failure would cause this one's. */
  explainedBy?: string;
  /** The application has been killed or broken, or is being flooded, so no answer says anything about it. */
  isUnderStrain?: boolean;
  /** Gives up sooner than the gateway would. */
  withinMs?: number;
}

export const underStrain = { isUnderStrain: true };

export interface Exchange extends Sent {
  label: string;
  wanted: Wanted;
  explainedBy?: string;
  /** Whether the application called the gateway's API meanwhile. */
  askedGateway: boolean;
}

/** What has to become of one order. */
export interface EffectRule {
  order: OpenOrder;
  times: 0 | 1;
  /** The last request about the order. */
  after: Exchange;
  explainedBy?: string;
  severity?: Severity;
  /** For an order that may rightly end in a state of its own, such as "paid late": one that it must have left. */
  leftState?: string;
  /** Nothing genuine was sent about it, so even its state has to be as it was. */
  isUntouched?: boolean;
  wasFulfilled?: boolean;
  /** What the probe said, once that could be believed. */
  reading?: Reading;
  isBelieved?: boolean;
  /** The application no longer knows the order, so the check's own reading is the last. */
  isFinal?: boolean;
}

export interface Violation {
  verdict: Severity;
  /** Undefined when it is about no one request. */
  exchange: Exchange | undefined;
  what: string;
  explainedBy?: string;
  /** In place of the check's own, which is about something worse. */
  consequence?: string;
}

/** Thrown when the handler has died or hung. Nothing more can be learned from it. */
export class HandlerLost extends Error {}

/** A pool may need a few tries to notice that its database is back, and a gateway would give it more. */
const RETRY_GAPS_MS = [0, SECOND_MS / 2, SECOND_MS, 2 * SECOND_MS];
/** After one request has gone unanswered, the others that a handler may refuse don't each cost a whole deadline. */
const DEADLINE_AFTER_A_HANG_MS = SECOND_MS;

/** One check's run: what it sent, what came back, and what has to become of the orders. */
export class Trial {
  readonly id: string;
  readonly warnsOnly: boolean;
  readonly session: Session;
  readonly exchanges: Exchange[] = [];
  readonly effectRules: EffectRule[] = [];
  /** Those that the check has found for itself. */
  readonly violations: Violation[] = [];
  /** What a part of it lacked. */
  readonly unmet: Need[] = [];
  /** Said before the usual words when it passes. */
  note: string | undefined;
  /** Why it could show nothing. */
  skipped: string | undefined;
  /** A rate limiter's refusal says nothing of the handler behind it. */
  wasLimited = false;
  /** Set when the handler was lost during it. */
  fatal: Violation | undefined;
  durationMs = 0;

  constructor(id: string, session: Session, warnsOnly = false) {
    this.warnsOnly = warnsOnly;
    this.id = id;
    this.session = session;
  }

  async send(
    label: string,
    wanted: Wanted,
    event: OwnEvent,
    { explainedBy, isUnderStrain, withinMs = Infinity, ...tampering }: Sending = {},
  ): Promise<Exchange> {
    const { session } = this;
    const { apiCalls, transport } = session.rig;
    const callsBefore = apiCalls.count;
    const isHurried = session.firstHang !== undefined && wanted !== "accepted" && !isUnderStrain;
    const sent = await session.send(
      event,
      { ...tampering, label },
      Math.min(isHurried ? DEADLINE_AFTER_A_HANG_MS : withinMs, transport.deadlineMs),
    );
    const exchange: Exchange = { label, wanted, ...sent, explainedBy, askedGateway: apiCalls.count > callsBefore };
    this.exchanges.push(exchange);
    if (isUnderStrain) return exchange;
    if (sent.answer.status === 429 && this.id !== "genuine") this.wasLimited = true;
    if (sent.answer.error?.code === "timeout") await this.#afterHang(exchange);
    else if (sent.answer.error) await this.requireAlive();
    return exchange;
  }

  async requireAlive(): Promise<void> {
    const gone = await this.session.rig.whyGone(this.session.handler);
    if (gone) throw new HandlerLost(gone);
  }

  expectEffects(order: OpenOrder, times: 0 | 1, after: Exchange, more: Partial<EffectRule> = {}): EffectRule {
    const rule = { order, times, after, ...more };
    this.effectRules.push(rule);
    return rule;
  }

  /** Pays a fresh order, and expects its event to be accepted and fulfilled once. */
  async mustAccept(label: string, sendingFor: (event: GatewayEvent) => Sending = () => ({})): Promise<EffectRule> {
    const order = await this.session.order();
    const event = await order.settle();
    return this.expectEffects(order, 1, await this.send(label, "accepted", event, sendingFor(event)));
  }

  /** Forges the paid event of a fresh order, whose payment the gateway still calls pending. */
  async mustReject(
    label: string,
    sending: Sending | ((event: GatewayEvent, order: OpenOrder) => Sending),
  ): Promise<void> {
    const order = await this.session.order();
    const event = order.invent("succeeded");
    const given = typeof sending === "function" ? sending(event, order) : sending;
    this.expectEffects(order, 0, await this.send(label, "forged", event, given), { explainedBy: given.explainedBy });
  }

  /** Sends an event again until it is acknowledged, as the gateway would. Gives the last exchange. */
  async retry(label: string, event: OwnEvent, first: Exchange): Promise<Exchange> {
    let last = first;
    for (const [index, gapMs] of RETRY_GAPS_MS.entries()) {
      if (last.answer.acknowledged) break;
      await this.session.rig.waiting.sleep(gapMs);
      last = await this.send(label, index === RETRY_GAPS_MS.length - 1 ? "accepted" : "anything", event);
    }
    return last;
  }

  /** A handler that hangs on one kind of request is one finding, and so is one that has stopped answering at all. */
  async #afterHang(exchange: Exchange): Promise<void> {
    const { session } = this;
    if (this.id === "genuine") return;
    session.firstHang ??= this.id;
    if (session.firstHang !== this.id) exchange.explainedBy = session.firstHang;
    const { answer } = await session.rig.sendPatiently(session.handler, 1);
    if (answer.error)
      throw new HandlerLost((await session.rig.whyGone(session.handler)) ?? "the handler stopped answering");
  }
}
