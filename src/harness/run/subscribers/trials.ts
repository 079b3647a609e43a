// Plays histories against the application, and judges each.

import pMap from "p-map";
import type { HistoryLine } from "../../../control/report.ts";
import type { OwnClockTerms } from "../../../gateways/model/own-clock.ts";
import type { Handler } from "../../app/handlers.ts";
import { HOOKS_AT_ONCE } from "../../app/hooks.ts";
import { type Access, type Flaw, judgeAccess, type Owed } from "../../verdict/access.ts";
import type { TestContext } from "../context.ts";
import { EFFECTS, readAccess } from "./access-hook.ts";
import { Cohorts, type RoundFault } from "./cohort.ts";
import { type History, plainly } from "./history.ts";
import { isIrregular, type Norms, owedTo, withUsualSignup } from "./norms.ts";
import { fingerprintOf, SubscriberRows } from "./rows.ts";
import { inSentences } from "./story.ts";
import { Subscriber } from "./subscriber.ts";

export interface Trial {
  history: History;
  terms?: OwnClockTerms;
  /** The history that has to end alike, where access is the application's policy. Default: the same, delivered plainly. */
  like?: { history: History; who: string };
}

export type Seen = Access & { fingerprint?: string };

export interface Outcome extends Trial {
  subscriber: Subscriber;
  owed: Owed;
  seen: Seen;
  /** Just before a refund or a dispute. */
  before?: Seen;
  /** Whether the gateway's facts decide its access, and not a twin. */
  isCertain: boolean;
  flaw?: Flaw;
}

export interface Playing {
  fault?: RoundFault;
  patienceMs?: number;
}

const OWN_CLOCK =
  "If it counts its grace from its own clock and not from the subscription's dates, it can't be shown time passing, and this may be no fault.";

export const historyLines = ({ subscriber, flaw, seen }: Outcome): HistoryLine[] => [
  ...subscriber.story.lines,
  { at: new Date().toISOString(), text: flaw?.what ?? (seen.access ? "Has access." : "No access."), isVerdict: true },
];

/** The history and what is wrong, in a few sentences. */
export function told({ subscriber, flaw, isCertain, like }: Outcome): string {
  const hasEnded = subscriber.look().standings.some(({ end }) => end);
  const isPlain = JSON.stringify(plainly(subscriber.history)) === JSON.stringify(subscriber.history);
  const isAccess = flaw?.kind === "free-access" || flaw?.kind === "locked-out";
  return [
    inSentences(subscriber.story.lines),
    flaw && `Today: ${flaw.what.replace(/^(?:No|Has|The) /, (word) => word.toLowerCase())}`,
    isAccess &&
      !isCertain &&
      `A subscriber ${like?.who ?? "whose events all came in order"} has ${flaw.kind === "free-access" ? "none" : "it"}.`,
    flaw?.kind === "free-access" && isCertain && hasEnded && isPlain && OWN_CLOCK,
  ]
    .filter(Boolean)
    .join(" ");
}

export class Trials {
  readonly cohorts: Cohorts;
  readonly rows: SubscriberRows | undefined;

  constructor(
    readonly context: TestContext,
    home: Handler,
    readonly norms: Norms,
  ) {
    const { database } = context.environment;
    this.cohorts = new Cohorts(context, home);
    this.rows = database && new SubscriberRows(database, context.settings.app.ignore ?? []);
  }

  subscriber({ history, terms }: Trial): Subscriber {
    return new Subscriber(this.context, withUsualSignup(history, this.norms), this.norms, terms);
  }

  /** The database is read when the hook counts nothing, and for a reversal. */
  async read(subscribers: Subscriber[]): Promise<Seen[]> {
    const { context, rows } = this;
    const seen: Seen[] = await pMap(subscribers, ({ visitor }) => readAccess(context, visitor), {
      concurrency: HOOKS_AT_ONCE,
    });
    const isCounted = EFFECTS in this.norms.base || seen.some(({ counts }) => EFFECTS in counts);
    const isReversed = subscribers.some(({ history }) =>
      history.some((move) => move.do === "refund" || move.do === "dispute"),
    );
    if (!rows || (isCounted && !isReversed)) return seen;
    const names = subscribers.map(({ visitor, subscriptions }) => [
      visitor.email,
      visitor.username,
      ...subscriptions.flatMap(({ id, customerId, billed }) => [id, customerId, ...billed.invoiceIds]),
    ]);
    return (await rows.of(names)).map((own, index) => ({
      ...(seen[index] as Seen),
      fingerprint: fingerprintOf(own),
      ...(!isCounted && { counts: rows.countsIn(own) }),
    }));
  }

  /** In the order given. One that was `missed` has no flaw. */
  async play(trials: Trial[], playing: Playing = {}): Promise<Outcome[]> {
    const befores = new Map<Subscriber, Seen | undefined>();
    const look = async (some: Subscriber[]) => {
      for (const [index, seen] of (await this.read(some)).entries()) befores.set(some[index] as Subscriber, seen);
    };
    const subscribers = trials.map((trial) => this.subscriber(trial));
    await this.cohorts.play(subscribers, { fault: playing.fault, look });
    const twins = await this.#twinsOf(trials, subscribers);
    const outcomes: Outcome[] = [];
    let doubtful = [...trials.keys()];
    await this.context.waiting.until(async () => {
      const read = [...new Set(doubtful.flatMap((index) => [subscribers[index] ?? [], twins[index] ?? []].flat()))];
      const seenBy = new Map((await this.read(read)).map((seen, index) => [read[index], seen]));
      doubtful = doubtful.filter((index) => {
        const subscriber = subscribers[index] as Subscriber;
        const [seen, twin] = [
          seenBy.get(subscriber) as Seen,
          twins[index]?.missed ? undefined : seenBy.get(twins[index]),
        ];
        const facts = subscriber.look();
        const owed = owedTo(subscriber, facts, this.norms, twin);
        const flaw = subscriber.missed ? undefined : judgeAccess(owed, seen);
        const isCertain = facts.access !== undefined;
        outcomes[index] = {
          ...(trials[index] as Trial),
          subscriber,
          owed,
          seen,
          before: befores.get(subscriber),
          isCertain,
          flaw,
        };
        return flaw;
      });
      return doubtful.length === 0;
    }, playing.patienceMs ?? this.cohorts.patienceMs);
    for (const each of [...subscribers, ...twins]) if (each) this.context.internals.ownClocks.forget(each.clockId);
    return outcomes;
  }

  /** Only where the facts leave something open. One that was played already serves. */
  async #twinsOf(trials: Trial[], subscribers: Subscriber[]): Promise<(Subscriber | undefined)[]> {
    const keyOf = ({ history, terms }: Trial) => JSON.stringify([history, terms ?? {}]);
    const known = new Map(trials.map((trial, index) => [keyOf(trial), subscribers[index]]));
    const added: Subscriber[] = [];
    const twins = trials.map(({ history, terms, like }, index) => {
      const subscriber = subscribers[index] as Subscriber;
      const facts = subscriber.look();
      const isOpen = facts.access === undefined || (this.norms.counts && isIrregular(subscriber, facts));
      if (subscriber.missed || !isOpen) return undefined;
      const twin = like?.history ?? plainly(history);
      const [trial, key] = [{ history: twin, terms }, keyOf({ history: twin, terms })];
      if (!known.has(key)) known.set(key, added[added.push(this.subscriber(trial)) - 1]);
      return known.get(key) === subscriber ? undefined : known.get(key);
    });
    if (added.length > 0) await this.cohorts.play(added);
    return twins;
  }
}
