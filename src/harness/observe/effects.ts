// When a count can be believed. A handler may work in the background, so "none yet" and "only one so far" prove nothing
// until its queue has caught up. A genuine payment that is sent last, the sentinel, shows when that is.

import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import type { Probed } from "../../shared/config/app.ts";
import { cannotRun } from "../../shared/errors.ts";
import { excerpt, times } from "../../shared/text.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { HOOKS_AT_ONCE } from "../app/hooks.ts";
import { effectsOf, isFulfilled, type KnownStates, knowsPaidState, type Reading } from "../verdict/judge.ts";
import type { Waiting } from "../waiting.ts";
import type { Circumstances, Patience } from "./patience.ts";
import type { Probe } from "./probe.ts";

/** Parallel workers may finish the sentinel a little before an earlier job. This much of its delay is waited again. */
const OVERTAKING_SHARE = 0.5;
const LONGEST_OVERTAKING_MS = 2 * SECOND_MS;
/** A count that is still changing after this many waits is never going to be one value. */
const MOST_WAITS = 30;

export interface Watched extends Probed {
  /** Whether a reading still falls short of what is expected, and so is waited on. */
  isAwaited?(reading: Reading): boolean;
}

export const awaitingEffect = (order: Probed): Watched => ({ ...order, isAwaited: (reading) => !isFulfilled(reading) });

/** Why a low count can't be believed: the sentinel was refused, or never took effect. */
export type Doubt = "refused" | "unfulfilled";

export interface Observation {
  readings: Reading[];
  doubt: Doubt | undefined;
  /** Set when an effect was waited for in vain. */
  waitedMs?: number;
}

interface Waits extends Circumstances {
  sentinelMs?: number;
  /** Default: as long as its pace and the circumstances call for. */
  ordersMs?: number;
}

const stillAwaited = (orders: Watched[], readings: Reading[]) =>
  orders.filter(({ isAwaited }, index) => readings[index] && isAwaited?.(readings[index]));

/** Sends a genuine payment for a fresh order to an endpoint's handler. Undefined when it is refused. */
export type SentinelSender = (endpoint: string) => Promise<Probed | undefined>;

export class EffectWatcher {
  readonly states: KnownStates & Record<"unpaid" | "paid", Set<string>> = { unpaid: new Set(), paid: new Set() };

  quickestReadingMs: number | undefined;
  /** Endpoints at which no sentinel has ever taken effect. Waiting for another would only cost time. */
  readonly #everWorked = new Map<string, boolean>();
  /** By endpoint, the start in which a fresh order was seen unfulfilled beside a fulfilled one. */
  readonly #spotChecked = new Map<string, number | undefined>();

  constructor(
    readonly probe: Probe,
    readonly patience: Patience,
    private readonly waiting: Waiting,
    private readonly sendSentinel: SentinelSender,
    /** Undefined for an application that Hookladder doesn't start. */
    private readonly starts: () => number | undefined,
  ) {}

  get limitMs(): number {
    return this.patience.limitMs;
  }

  get delayMs(): number {
    return this.patience.delayMs;
  }

  get workMs(): number {
    return this.patience.workMs;
  }

  get knowsPaidState(): boolean {
    return knowsPaidState(this.states);
  }

  async readAll(orders: Probed[]): Promise<Reading[]> {
    const startedAt = stopwatchMs();
    const readings = await pMap(orders, (order) => this.probe.read(order), { concurrency: HOOKS_AT_ONCE });
    if (orders.length > 0)
      this.quickestReadingMs = Math.min(this.quickestReadingMs ?? Infinity, stopwatchMs() - startedAt);
    return readings;
  }

  /** A probe that says 1 whatever happens would pass any handler. */
  async requireUnfulfilled(orders: Probed[]): Promise<void> {
    for (const [index, reading] of (await this.readAll(orders)).entries()) {
      const seen = Object.entries(reading.evidence ?? {}).find(([name]) => reading.counts[name]);
      if (seen)
        throw cannotRun(
          "probe_useless",
          `app.database: for the order "${excerpt(orders[index]?.external_id ?? "")}", ${seen[1].seen} before it was paid. If that is no effect of a payment, name it in app.ignore.`,
        );
      if (effectsOf(reading) > 0)
        throw cannotRun(
          "probe_useless",
          `${this.probe.name} says that "${excerpt(orders[index]?.external_id ?? "")}" was fulfilled ${times(effectsOf(reading))} before it was paid. It has to count only the order in HOOKLADDER_EXTERNAL_ID or HOOKLADDER_PAYMENT_ID, and that order has to be fresh.`,
        );
      if (reading.state !== undefined) this.states.unpaid.add(reading.state);
    }
  }

  /**
   * The same, for orders whose ids are sure to be new. Once after each start is enough, when ids may begin again. A probe
   * that counts every order says 0 until one has been fulfilled, so a look before that doesn't count.
   */
  async spotCheckUnfulfilled(orders: Probed[]): Promise<void> {
    const start = this.starts();
    const due = orders.filter(({ endpoint }) => start === undefined || this.#spotChecked.get(endpoint) !== start);
    await this.requireUnfulfilled(due);
    for (const { endpoint } of due) if (this.#everWorked.get(endpoint)) this.#spotChecked.set(endpoint, start);
  }

  /** All the orders share one wait. */
  async observe(
    orders: Watched[],
    endpoints = [...new Set(orders.map(({ endpoint }) => endpoint))],
    { sentinelMs = this.limitMs, ordersMs, ...circumstances }: Waits = {},
  ): Promise<Observation> {
    const startedAt = stopwatchMs();
    let passage = await this.#passSentinels(endpoints, sentinelMs);
    await this.#learnPaidStates(passage.sentinels);
    const all = () => (this.states.unpaid.size > 0 ? [...orders, ...passage.sentinels] : orders);
    let readings = await this.readAll(all());
    let waitedMs: number | undefined;
    const awaited = stillAwaited(orders, readings);
    if (awaited.length > 0 && passage.doubt !== "unfulfilled") {
      const patienceMs = ordersMs ?? (await this.patience.forMissingEffect(circumstances));
      const { missing } = await this.#await(awaited, Math.min(patienceMs, this.limitMs - (stopwatchMs() - startedAt)));
      if (missing.length > 0) waitedMs = patienceMs;
      // An effect that came after the sentinel's was on another way, where its double may still be.
      if (missing.length < awaited.length && !passage.doubt) passage = await this.#passSentinels(endpoints, sentinelMs);
      readings = await this.readAll(all());
    }

    const overtakingMs = Math.min(passage.delayMs * OVERTAKING_SHARE, LONGEST_OVERTAKING_MS);
    readings = await this.#steady(all(), Math.max(this.patience.floorMs, overtakingMs), readings);
    this.notePaid(readings.slice(orders.length));
    if (!passage.doubt) this.probe.noteCaughtUp?.(orders);
    return { readings: readings.slice(0, orders.length), doubt: passage.doubt, waitedMs };
  }

  /** Waits for each order's first effect, and gives those that had none. It proves nothing about a second one. */
  async unfulfilledAfter<T extends Probed>(orders: T[], withinMs = this.limitMs): Promise<T[]> {
    const startedAt = stopwatchMs();
    const watched = orders.map(awaitingEffect);
    const { missing, wereLate } = await this.#await(watched, withinMs);
    if (wereLate && missing.length === 0) this.noteDelay(stopwatchMs() - startedAt);
    return orders.filter((_, index) => missing.some((each) => each === watched[index]));
  }

  /** What is seen of an order once it has had the time to be fulfilled. Nothing, if it wasn't. */
  async readFulfilled(order: Probed, withinMs?: number): Promise<Reading[]> {
    const atOnce = await this.readAll([order]);
    if (atOnce.every(isFulfilled)) return atOnce;
    return (await this.unfulfilledAfter([order], withinMs)).length > 0 ? [] : this.readAll([order]);
  }

  /** For an application that is stopped or broken on purpose, whose queue no sentinel could pass. */
  async observeAsItStands(orders: Watched[]): Promise<Observation> {
    await this.#await(orders, this.limitMs);
    return { readings: await this.#steady(orders, this.workMs, await this.readAll(orders)), doubt: undefined };
  }

  noteDelay(ms: number): void {
    this.patience.noteDelay(ms);
  }

  /** This is a reading of an order that has been refunded in full. */
  noteRefunded(reading: Reading | undefined): void {
    if (reading?.state !== undefined) this.states.refunded = reading.state;
  }

  /** These are readings of genuine orders that nothing else has touched. */
  notePaid(readings: Reading[]): void {
    for (const { state } of readings.filter(isFulfilled)) if (state !== undefined) this.states.paid.add(state);
  }

  async #learnPaidStates(sentinels: Probed[]): Promise<void> {
    if (this.states.unpaid.size > 0 && this.states.paid.size === 0) this.notePaid(await this.readAll(sentinels));
  }

  async #passSentinels(endpoints: string[], withinMs: number) {
    const sentinels: Watched[] = [];
    let doubt: Doubt | undefined;
    for (const endpoint of endpoints) {
      const sentinel = this.#everWorked.get(endpoint) === false ? undefined : await this.sendSentinel(endpoint);
      if (sentinel) sentinels.push(awaitingEffect(sentinel));
      else doubt = "refused";
    }
    const sentAt = stopwatchMs();
    const { wereLate, missing } = await this.#await(sentinels, withinMs);
    const delayMs = wereLate ? stopwatchMs() - sentAt : 0;
    for (const sentinel of sentinels) {
      if (!missing.includes(sentinel) || !this.#everWorked.has(sentinel.endpoint))
        this.#everWorked.set(sentinel.endpoint, !missing.includes(sentinel));
    }
    if (missing.length > 0 || endpoints.some((endpoint) => this.#everWorked.get(endpoint) === false))
      return { sentinels, delayMs: 0, doubt: "unfulfilled" as const };
    this.noteDelay(delayMs);
    return { sentinels, delayMs, doubt };
  }

  /** Asks only about those that are still awaited. `wereLate` says that one came, but not at the first look. */
  async #await(orders: Watched[], withinMs: number): Promise<{ missing: Watched[]; wereLate: boolean }> {
    let missing = orders.filter(({ isAwaited }) => isAwaited);
    let atFirstLook: number | undefined;
    await this.waiting.until(async () => {
      missing = stillAwaited(missing, await this.readAll(missing));
      atFirstLook ??= missing.length;
      return missing.length === 0;
    }, withinMs);
    return { missing, wereLate: missing.length < (atFirstLook ?? 0) };
  }

  /** The readings, once none has changed for `quietMs`. While one still moves, a worker may yet reach the others. */
  async #steady(orders: Probed[], quietMs: number, first: Reading[]): Promise<Reading[]> {
    let readings = first;
    if (quietMs === 0) return readings;
    for (let waits = 0; waits < MOST_WAITS; waits++) {
      await this.waiting.sleep(quietMs);
      const before = readings;
      readings = await this.readAll(orders);
      if (isDeepStrictEqual(readings, before)) return readings;
    }
    throw cannotRun("probe_unsettled", `${this.probe.name} keeps giving other counts, so they can't be judged.`);
  }
}
