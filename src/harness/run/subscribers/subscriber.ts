// Plays one history at the gateway. It stops whenever there are events to deliver, and its cohort does that.

import type { Command } from "../../../gateways/model/command.ts";
import type { OwnClock, OwnClockTerms } from "../../../gateways/model/own-clock.ts";
import { settlePayment } from "../../../gateways/model/settle.ts";
import type { Billed } from "../../../gateways/model/subscribers.ts";
import type { SubscriptionAction, SubscriptionFacts } from "../../../gateways/model/subscriptions.ts";
import { codeOf, HookladderError, messageOf } from "../../../shared/errors.ts";
import { formatSpan } from "../../../shared/time.ts";
import { Visitor } from "../../app/steps/visitor.ts";
import { accessOwed, type Standing } from "../../verdict/access.ts";
import type { TestContext } from "../context.ts";
import { returnPathOf } from "../returning.ts";
import { type Billing, nearEndMs, PAUSE_MS, startFor, sum } from "./calendar.ts";
import type { History, Move } from "./history.ts";
import { Mailbox } from "./mailbox.ts";
import { begin, forgeryOf, join, NOT_SUBSCRIBED, subscriptionsOf } from "./signing-up.ts";
import { Story } from "./story.ts";

/** What it waits for: its events to be delivered, the same during the fault, or a look at its access. */
export type Turn = "deliver" | "fault" | "look";
type Turns = AsyncGenerator<Turn, void>;
export type Held = SubscriptionFacts & { billed: Billed };

const AT_PERIOD_END: Move["do"][] = ["renew", "fail", "lapse"];
const DISPUTE_STATUSES = { dispute: "open", win: "won", lose: "lost" } as const;

/** The history can't happen with this application. */
class Missed extends Error {}

export interface SubscriberFacts {
  subscriptions: Held[];
  current: Held | undefined;
  standings: Standing[];
  /** Undefined where that is the application's policy. */
  access: boolean | undefined;
}

export const hasGivenAccess = ({ billed, trialEndsAt }: Held) => billed.periodsPaid > 0 || trialEndsAt !== null;

export class Subscriber {
  readonly visitor = new Visitor();
  readonly mailbox: Mailbox;
  readonly story = new Story();
  readonly clockId: string;
  /** Why its history wasn't played to the end. */
  missed: string | undefined;
  /** Set with `missed`, when it is because the application made no subscription. */
  refusal: unknown;
  checkoutId: string | undefined;
  readonly #clock: OwnClock;
  readonly #endsAt = Date.now();
  readonly #objectIds = new Set<string>();
  readonly #gaveUpAt = new Map<string, number>();
  #current = "";
  #firstPrice: string | undefined;
  #failedAt = 0;
  #isReversed = false;

  constructor(
    private readonly context: TestContext,
    readonly history: History,
    private readonly billing: Billing,
    terms?: OwnClockTerms,
  ) {
    this.mailbox = new Mailbox(subscriptionsOf(context).testing);
    this.#clock = {
      ...terms,
      hear: (event, objectId) => {
        if (objectId) this.#objectIds.add(objectId);
        this.mailbox.add(event, this.now);
      },
    };
    this.clockId = this.#clocks.add(startFor(history, billing, this.#endsAt), this.#clock);
  }

  get #clocks() {
    return this.context.internals.ownClocks;
  }

  get now(): number {
    return this.#clocks.state.timeOn(this.clockId) ?? this.#endsAt;
  }

  /** Oldest first. */
  get subscriptions(): Held[] {
    const [{ find, testing }, { state }] = [subscriptionsOf(this.context), this.#clocks];
    return [...this.#objectIds].flatMap((id) => {
      const facts = find(state, id);
      return facts ? [{ ...facts, billed: testing.billed(state, id) }] : [];
    });
  }

  /** The gateway's facts, from one reading of its store. */
  look(): SubscriberFacts {
    const { subscriptions, now } = this;
    const standings = this.#standingsOf(subscriptions);
    const current = subscriptions.find(({ id }) => id === this.#current);
    return { subscriptions, current, standings, access: accessOwed(standings, now) };
  }

  #standingsOf(subscriptions: Held[]): Standing[] {
    return subscriptions.map((held) => {
      const { id, status, items, endedAt, period, billed } = held;
      const isLive = status === "active" || status === "trialing";
      const at = isLive ? undefined : (endedAt ?? this.#gaveUpAt.get(id));
      const hasHad = hasGivenAccess(held);
      const isOpen = isLive
        ? billed.isFree || billed.isRenewing || this.#isReversed || id !== this.#current
        : hasHad && at === undefined;
      const isInPeriod = at !== undefined && at < period.end && this.story.endedByCancel;
      return {
        isLive,
        isOpen,
        price: items[0]?.price,
        end: hasHad && at !== undefined ? { at, isInPeriod } : undefined,
      };
    });
  }

  /** The one that the buyer took out last. */
  get current(): Held | undefined {
    return this.subscriptions.find(({ id }) => id === this.#current);
  }

  async *live(): Turns {
    try {
      await join(this.context, this.visitor);
      for (const [index, move] of this.history.entries()) {
        // What comes earlier in the period, such as a notice, is no event of this move.
        if (AT_PERIOD_END.includes(move.do)) yield* this.#advance(this.#held.period.end - PAUSE_MS);
        this.mailbox.manner = move;
        yield* this.#make(move, this.history.slice(index + 1));
        this.story.tell(this.now, move);
        yield* this.#deliverBefore(Infinity);
        if (move.inFault) {
          yield "fault";
          yield* this.#deliverBefore(Infinity);
        }
        this.mailbox.manner = {};
        yield* this.#advance(this.now + PAUSE_MS);
      }
      yield* this.#advance(this.#endsAt);
      this.story.tellLate(this.now, this.mailbox.releaseBefore(Infinity));
      yield* this.#deliverBefore(Infinity);
    } catch (error) {
      const isRefused = error instanceof HookladderError && (error.status < 500 || error.code === NOT_SUBSCRIBED);
      if (!(error instanceof Missed || isRefused) || codeOf(error) === "interrupted") throw error;
      if (codeOf(error) === NOT_SUBSCRIBED) this.refusal = error;
      this.missed = messageOf(error).split("\n")[0];
    }
  }

  async comeBack(): Promise<void> {
    const path = this.checkoutId && (await returnPathOf(this.context, this.checkoutId));
    if (path) await this.context.hooks.visit(path, this.visitor);
  }

  async *#make(move: Move, later: History): Turns {
    const { draftMs, retriesMs } = this.billing;
    switch (move.do) {
      case "subscribe":
      case "abandon":
      case "decline":
        return yield* this.#signUp(move);
      case "return":
        return await this.comeBack();
      case "wait":
        return yield* this.#advance(this.now + (move.for ?? 0));
      case "again":
        if (this.mailbox.sendAgain(this.now) === 0) throw new Missed("No event was recent enough to be sent again.");
        return;
      case "near_end":
        return yield* this.#advance(Math.min(this.#endsAt, this.#held.period.end - nearEndMs(this.billing)));
      case "lapse":
        return yield* this.#advance(this.#held.period.end);
      case "renew":
        return yield* this.#advance(this.#held.period.end + draftMs);
      case "fail": {
        const next = later.find((each) => each.do !== "wait" && each.do !== "again");
        if (next?.do === "recover") await this.#act({ kind: "fail_next", times: 1 });
        else this.#clock.failsRenewals = true;
        yield* this.#advance(this.#held.period.end + draftMs);
        this.#failedAt = this.now;
        return;
      }
      case "recover":
        return yield* this.#advance(this.#failedAt + (retriesMs[0] ?? 0));
      case "give_up":
        yield* this.#advance(this.#failedAt + sum(retriesMs));
        return void this.#gaveUpAt.set(this.#current, this.now);
      case "pay":
        this.#gaveUpAt.delete(this.#current);
        this.#clock.failsRenewals = false;
        return await this.#act({ kind: "pay" });
      case "resume":
        return await this.#act({ kind: "resume" });
      case "cancel_later":
      case "cancel_on_date":
        return await this.#act({ kind: "cancel", at: "period_end", by: move.do === "cancel_later" ? "flag" : "date" });
      case "cancel_now":
        return await this.#act({ kind: "cancel", at: "now" }, move.forged);
      case "change":
      case "change_unbilled":
        return await this.#change(move.do === "change");
      default:
        return yield* this.#reverse(move.do);
    }
  }

  get #held(): Held {
    const { current } = this;
    if (!current) throw new Missed("It has no subscription.");
    return current;
  }

  #act(action: SubscriptionAction, forged?: Move["forged"]): Promise<void> {
    return this.#run(subscriptionsOf(this.context).act(this.#held.id, action), forged);
  }

  async #run(command: Command<unknown>, forged: Move["forged"]): Promise<void> {
    if (!forged) return void (await this.#clocks.run(command));
    for (const event of await this.#clocks.eventsOf(command))
      this.mailbox.add(event, this.now, forgeryOf(this.context, forged, event));
  }

  async *#signUp({ do: name, forged }: Move): Turns {
    const [context, clocks] = [this.context, this.#clocks];
    const isPaid = name === "subscribe" && !forged;
    const known = new Set(this.subscriptions.map(({ id }) => id));
    const made = () => this.subscriptions.findLast(({ id }) => !known.has(id));
    const details = subscriptionsOf(context).testing.asBuyer(this.visitor.email);
    Object.assign(this.#clock, { declines: !isPaid, failsRenewals: false });
    await clocks.lend(this.clockId, async () => {
      const { checkoutId, refusal } = await begin(context, this.visitor);
      this.checkoutId = checkoutId;
      const paymentId = checkoutId ?? made()?.billed.firstPaymentId;
      // An application may take a declined card for an error, and then the gateway keeps nothing.
      if (!paymentId && !made() && isPaid) throw refusal();
      if (!paymentId && forged) throw new Missed("It leaves no unpaid signup to forge the payment of.");
      if (!paymentId || (name === "abandon" && !checkoutId)) return;
      const outcome = name === "subscribe" ? "succeeded" : name === "decline" ? "failed" : "expired";
      await this.#run(settlePayment(context.gateway, paymentId, { outcome, details, isAnotherTry: true }), forged);
    });

    if (!isPaid) return;
    this.#current = made()?.id ?? "";
    this.#firstPrice = this.#held.items[0]?.price;
    await this.#act({ kind: "add_card" });
  }

  /** To the other price, or back. */
  #change(isBilled: boolean): Promise<void> {
    const { items, billed } = this.#held;
    const price = items[0]?.price === this.#firstPrice ? billed.otherPrice : this.#firstPrice;
    if (!price) throw new Missed("There is no other price with the same interval.");
    return this.#act({ kind: "change", price, proration: isBilled ? "always_invoice" : "create_prorations" });
  }

  /** These happen on the main clock, so they come last. */
  async *#reverse(name: "refund" | keyof typeof DISPUTE_STATUSES): Turns {
    const { holding } = this.context.internals;
    const id = this.#held.billed.lastPaymentId;
    if (!id) throw new Missed("Nothing has been charged.");
    if (name === "refund" || name === "dispute") yield "look";
    this.#isReversed = name !== "win";
    const events = name === "refund" ? holding.refund(id, undefined) : holding.dispute(id, DISPUTE_STATUSES[name]);
    for (const event of await events) this.mailbox.add(event, this.now);
  }

  async *#deliverBefore(at: number): Turns {
    while (this.mailbox.hasDueBefore(at)) yield "deliver";
  }

  async *#advance(to: number): Turns {
    if (to > this.#endsAt + this.history.length * PAUSE_MS)
      throw new Missed(
        `Its periods differ from the first subscriber's, so it would end ${formatSpan(to - this.#endsAt)} from now.`,
      );
    do {
      const next = Math.min(to, this.#clocks.nextDueAt(this.clockId));
      yield* this.#deliverBefore(next);
      this.story.tellLate(this.now, this.mailbox.releaseBefore(next));
      yield* this.#deliverBefore(next);
    } while (!(await this.#clocks.step(this.clockId, to)));
  }
}
