import type { Timeline } from "../../control/report.ts";
import type { GatewayEvent } from "../../gateways/event.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { whyGone } from "../app/alive.ts";
import type { TestContext } from "../run/context.ts";
import type { HeldEvent, OpenOrder } from "../run/orders.ts";
import type { Tampering } from "../run/requests.ts";
import { sendPatiently } from "../run/starting.ts";
import { judgeAnswer } from "../verdict/answers.ts";
import type { CheckTerms } from "../verdict/check.ts";
import type { History } from "../verdict/judge.ts";
import type { CheckRecord, Exchange, Need, OrderRecord, Violation, Wanted } from "../verdict/record.ts";
import { howToMeet } from "./needs.ts";
import type { Session } from "./session.ts";

export interface SendOptions extends Tampering {
  /** Another check whose failure would cause this one's. */
  explainedBy?: string;
  /** The application has been killed or broken, or is being flooded, so no answer says anything about it. */
  isUnderStrain?: boolean;
  /** Gives up sooner than the gateway would. */
  withinMs?: number;
  /** What this one request is, for a timeline, where the label is about several. */
  label?: string;
}

/** Each check's latest run. */
export type Runs = Map<string, CheckRun>;

export const underStrain = { isUnderStrain: true };

/** Thrown when the handler has died or hung. Nothing more can be learned from it. */
export class HandlerLost extends Error {}

/** A pool may need a few tries to notice that its database is back, and a gateway would give it more. */
const RETRY_GAPS_MS = [0, SECOND_MS / 2, SECOND_MS, 2 * SECOND_MS];
/** After one request has gone unanswered, the others that a handler may refuse don't each cost a whole deadline. */
const DEADLINE_AFTER_A_HANG_MS = SECOND_MS;

/** Time for what a server logs just after its answer, which would else be taken for the next request's. */
const LAST_LINE_MS = { wrong: 30, right: 4 };

/** One check's run. It sends, and keeps the record that is judged afterwards. */
export class CheckRun implements CheckRecord {
  readonly id: string;
  readonly warnsOnly: boolean;
  readonly context: TestContext;
  readonly exchanges: Exchange[] = [];
  readonly orders: (OrderRecord & { order: OpenOrder })[] = [];
  readonly violations: Violation[] = [];
  readonly unmet: Need[] = [];
  note: string | undefined;
  skipped: string | undefined;
  whyNot: string | undefined;
  wasLimited = false;
  goesWith: string[] = [];
  /** Whether a learned total was off after it. */
  hasDrifted = false;
  /** Whether no other check has run since the books were closed. */
  isAlone = false;
  /** Whether a request of its own met another that it hadn't meant to. */
  wasCrowded = false;

  /** The application is left stopped or without its secret, so the check has read its orders itself. */
  leavesItUnusable = false;
  fatal: Violation | undefined;
  durationMs = 0;

  constructor(
    readonly check: CheckTerms,
    readonly session: Session,
    readonly timeline: Timeline | undefined,
  ) {
    this.id = check.id;
    this.warnsOnly = check.warnsOnly ?? false;
    this.context = session.context;
  }

  send(label: string, wanted: Wanted, event: HeldEvent, options: SendOptions = {}): Promise<Exchange> {
    const send = () => this.#send(label, wanted, event, options);
    return options.isUnderStrain ? send() : this.context.pace.inLine(send);
  }

  async #send(
    label: string,
    wanted: Wanted,
    event: HeldEvent,
    { explainedBy, isUnderStrain, withinMs = Infinity, ...tampering }: SendOptions,
  ): Promise<Exchange> {
    const { session } = this;
    const { traffic, transport, waiting, app } = this.context;
    const callsBefore = traffic.apiCalls;
    const isHurried = session.firstHang !== undefined && wanted !== "accepted" && !isUnderStrain;
    const sent = await session.send(
      event,
      { label, timeline: this.timeline, ...tampering },
      Math.min(isHurried ? DEADLINE_AFTER_A_HANG_MS : withinMs, transport.deadlineMs),
    );
    const askedGateway = sent.wasAlone && traffic.apiCalls > callsBefore;
    const exchange: Exchange = { label, wanted, ...sent, explainedBy, askedGateway };
    this.exchanges.push(exchange);
    if (isUnderStrain) return exchange;
    this.wasCrowded ||= !sent.wasAlone;
    if (sent.logged && judgeAnswer(exchange, undefined)) await waiting.sleep(LAST_LINE_MS.wrong);
    else if (app?.output.logsRequests) await waiting.sleep(LAST_LINE_MS.right);
    if (sent.answer.status === 429 && this.id !== "genuine") this.wasLimited = true;
    if (sent.answer.error?.code === "timeout") await this.#afterHang(exchange);
    else if (sent.answer.error) await this.requireAlive({ wasCut: true });
    return exchange;
  }

  async requireAlive(after?: { wasCut: boolean }): Promise<void> {
    const gone = await whyGone(this.context, this.session.handler, after);
    if (gone) throw new HandlerLost(gone);
  }

  /** Has the order counted later, and judged against what the application was told of it. */
  expectOrder(order: OpenOrder, history: History, after: Exchange, more: Partial<OrderRecord> = {}): void {
    this.orders.push({ order, history, after, readings: [], ...more });
  }

  /** Pays a fresh order, and expects its event to be accepted and fulfilled once. */
  async mustAccept(label: string, sendingFor: (event: GatewayEvent) => SendOptions = () => ({})): Promise<Exchange> {
    const order = await this.session.order();
    const event = await order.settle();
    const exchange = await this.send(label, "accepted", event, sendingFor(event));
    this.expectOrder(order, ["paid"], exchange);
    return exchange;
  }

  /** Forges the paid event of a fresh order, whose payment the gateway still calls pending. */
  async mustReject(
    label: string,
    sending: SendOptions | ((event: GatewayEvent, order: OpenOrder) => SendOptions),
    advice?: OrderRecord["advice"],
  ): Promise<void> {
    const order = await this.session.order();
    const event = order.invent("succeeded");
    const given = typeof sending === "function" ? sending(event, order) : sending;
    this.expectOrder(order, ["forged"], await this.send(label, "forged", event, given), {
      explainedBy: given.explainedBy,
      advice,
    });
  }

  /** Sends an event again until it is acknowledged, as the gateway would. Gives the last exchange. */
  async retry(label: string, event: HeldEvent, first: Exchange, revive?: () => Promise<void>): Promise<Exchange> {
    let last = first;
    for (const [index, gapMs] of RETRY_GAPS_MS.entries()) {
      if (last.answer.acknowledged) break;
      await this.context.waiting.sleep(gapMs);
      await revive?.();
      const wanted = index === RETRY_GAPS_MS.length - 1 ? "accepted" : "anything";
      last = await this.send(label, wanted, event, { isUnderStrain: revive !== undefined });
    }
    return last;
  }

  /** It can show nothing without this. */
  lack(need: Need): void {
    this.unmet.push(need);
    this.skipped = howToMeet(need, this.context.settings);
  }

  /** A handler that hangs on one kind of request is one finding, and so is one that has stopped answering at all. */
  async #afterHang(exchange: Exchange): Promise<void> {
    const { session } = this;
    if (this.id === "genuine") return;
    session.firstHang ??= this.id;
    if (session.firstHang !== this.id) exchange.explainedBy = session.firstHang;
    const { answer } = await sendPatiently(this.context, session.handler, 1);
    if (answer.error)
      throw new HandlerLost((await whyGone(this.context, session.handler)) ?? "the handler stopped answering");
  }
}
