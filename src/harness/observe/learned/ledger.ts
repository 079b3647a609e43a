// Keeps the books of the learned totals from one look to the next.

import type { Probed } from "../../../shared/config/app.ts";
import { MINUTE_MS } from "../../../shared/time.ts";
import { stopwatchMs } from "../../../shared/timers.ts";
import { effectsOf, isFulfilled } from "../../verdict/judge.ts";
import type { Waiting } from "../../waiting.ts";
import type { ProbeDependencies } from "../probe.ts";
import { type Drift, driftOf, joined } from "./books.ts";
import { NO_ROW } from "./effect.ts";
import { driftOfHold } from "./holds.ts";
import type { Model } from "./model.ts";
import type { LearnedProbe } from "./probe.ts";
import type { Measure } from "./total.ts";

const LEAST_BALANCING_MS = 300;
/** Totals that trail their orders pass through the right value on their way to a wrong one. */
const SECOND_LOOK_MS = 100;
/** Of the paid orders that a start over finds unfulfilled, so many of the latest may still be on their way. */
const CARRIED_ORDERS = 20;
/** After this an application may give back what old orders hold, by its own clock. */
const SHORTEST_HOLD_MS = 5 * MINUTE_MS;

type Order = Omit<Probed, "endpoint"> & { price: number; paid: number };

export class Ledger {
  /** How long the application's work has been seen to take. */
  workMs = 0;
  #closing = { values: new Map<Measure, number>(), states: new Map<string, string>(), disturbances: 0, ends: 0 };
  /** The orders that the closing values took in. */
  readonly #booked = new Set<string>();
  /** Those that they may have taken in, or not. */
  readonly #halfBooked = new Set<string>();
  #carried: [string, Order][] = [];
  readonly #madeAt = stopwatchMs();
  #keptDrift: Drift | undefined;
  #hasTrailed = false;
  #isResetAtStart = false;

  constructor(
    private readonly probe: LearnedProbe,
    private readonly dependencies: ProbeDependencies & { waiting: Waiting; ends(): number },
  ) {}

  get hasTotals(): boolean {
    const { totals = [], holds = [] } = this.probe.model ?? {};
    return this.probe.canSee && totals.length + holds.length > 0;
  }

  /** Takes the totals as they are, whatever has gone before. */
  async open(): Promise<void> {
    this.#carried = [];
    for (const [key, { paid }] of this.#orders()) if (paid > 0) this.#booked.add(key);
    this.#closing.values.clear();
    await this.close();
  }

  /** For just before the simulator forgets its payments. With `keepsDrift`, the next `close` tells of any so far. */
  async carryOver({ keepsDrift = false } = {}): Promise<void> {
    const drift = await this.close();
    this.#keptDrift = keepsDrift ? drift : undefined;
    this.#carried = this.#orders()
      .filter(([, { paid }]) => paid > 0)
      .slice(-CARRIED_ORDERS);
    this.#booked.clear();
    for (const key of this.#halfBooked)
      if (!this.#carried.some(([carried]) => carried === key)) this.#halfBooked.delete(key);
    this.probe.noteStartOver();
  }

  /** True if the application seeds its stock afresh at every start. Its totals then say nothing across one. */
  async acrossRestart(restart: () => Promise<unknown>): Promise<boolean> {
    await this.close();
    await restart();
    this.#isResetAtStart ||= (await this.close().catch(() => undefined)) !== undefined;
    return this.#isResetAtStart;
  }

  /** Says how the totals are off. Either way they count from here on, so that no fault is told twice. */
  async close(paidOrders?: number): Promise<Drift | undefined> {
    const { model } = this.probe;
    if (!model || !this.hasTotals) return undefined;
    const { waiting } = this.dependencies;
    let look = await this.#look(model, paidOrders);
    // Of an order that is under way, nobody knows which totals it has changed yet.
    const isSettled = () =>
      !look.drift && look.entries.every(({ key, isWhole, most }) => isWhole || most === 0 || this.#halfBooked.has(key));
    const lookAgain = async () => {
      look = await this.#look(model, paidOrders);
      return isSettled();
    };
    const wasOff = look.drift !== undefined;
    if (!isSettled()) await waiting.until(lookAgain, Math.max(LEAST_BALANCING_MS, 2 * this.workMs));
    this.#hasTrailed ||= wasOff && !look.drift;
    if (!look.drift && this.#hasTrailed && look.entries.length > 0) {
      await waiting.sleep(SECOND_LOOK_MS);
      await waiting.until(lookAgain, LEAST_BALANCING_MS);
    }
    this.#closing = look.closing;
    for (const { key, isWhole, most } of look.entries)
      (isWhole || most === 0 ? this.#booked : this.#halfBooked).add(key);
    const drift = look.drift ?? this.#keptDrift;
    this.#keptDrift = undefined;
    return drift;
  }

  async #look({ totals, holds, example }: Model, paidOrders: number | undefined) {
    const { disturbances, ends, environment } = this.dependencies;
    const { entries, states } = await this.#readOrders();
    const measured = [...totals, ...holds].map(async (each) => [each, await this.probe.source.measure(each)] as const);
    const values = new Map<Measure, number>(await Promise.all(measured));
    const closing = { values, states, disturbances: disturbances() + environment.outgoing.forgotten, ends: ends() };
    const before = this.#closing;
    const changesIn = <T extends Measure>(measures: T[]) =>
      measures.flatMap((each): [T, number][] => {
        const wasUpset = each.isOutside
          ? before.disturbances !== closing.disturbances
          : this.#isResetAtStart && before.ends !== closing.ends;
        const value = before.values.get(each);
        return wasUpset || value === undefined ? [] : [[each, (values.get(each) ?? value) - value]];
      });
    const moves = [...states]
      .map(([key, to]) => ({ from: before.states.get(key) ?? NO_ROW, to }))
      .filter(({ from, to }) => from !== to);
    const areHoldsFresh = stopwatchMs() - this.#madeAt < SHORTEST_HOLD_MS;
    const drift = joined([
      ...driftOf(changesIn(totals), entries, example.price, paidOrders),
      ...changesIn(areHoldsFresh ? holds : []).flatMap(([hold, change]) => driftOfHold(hold, change, moves, entries)),
    ]);
    return { entries, closing, drift };
  }

  /** Those that aren't booked yet, oldest first. */
  #orders(): [string, Order][] {
    const orders = new Map<string, Order>();
    for (const { publicId, externalId, amount, status } of this.dependencies.internals.payments().reverse()) {
      const key = externalId || publicId;
      const order = orders.get(key) ?? { external_id: externalId ?? "", payment_id: publicId, price: amount, paid: 0 };
      if (status === "succeeded" && order.paid++ === 0) Object.assign(order, { payment_id: publicId, price: amount });
      orders.set(key, order);
    }
    return [...new Map([...this.#carried, ...orders])].filter(([key]) => !this.#booked.has(key));
  }

  async #readOrders() {
    const { buyers, settings } = this.dependencies;
    const orders = this.#orders();
    const readings = await this.probe.readAll(orders.map(([, order]) => order));
    const entries = orders.flatMap(([key, { price, paid }], index) => {
      const isForeign = settings.app.new_order !== undefined && !buyers.has(key);
      const [isWhole, most] = [isFulfilled(readings[index]), effectsOf(readings[index])];
      const least = Number(isWhole && !this.#halfBooked.has(key));
      const entry = { key, price, isWhole, least, most, isForeign, extraPayments: Math.max(0, paid - 1) };
      return most > 0 || (isForeign && paid > 0) ? [entry] : [];
    });
    return { entries, states: new Map(orders.map(([key], index) => [key, readings[index]?.state ?? NO_ROW])) };
  }
}
