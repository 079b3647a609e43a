// A job that a kill or an outage cut short may be run again when its lease ends, long after its schedule has passed.
// So the orders of such schedules are read once more, later.

import { SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import type { TestContext } from "../run/context.ts";
import type { Booked, Mismatch } from "../scenario/mismatch.ts";
import { mismatchOf } from "../scenario/reconcile.ts";
import { disturbs } from "./moves.ts";
import type { Script } from "./script.ts";

interface Passed {
  script: Script;
  orders: Booked[];
  at: number;
}

export interface LateEffect {
  script: Script;
  mismatch: Mismatch;
  afterMs: number;
}

const LOOK_GAP_MS = SECOND_MS;
/** While it waits, it looks only at this many of the oldest. */
const WATCHED = 10;

export class LateRecheck {
  #passed: Passed[] = [];
  #firstAt: number | undefined;

  constructor(
    private readonly context: TestContext,
    private readonly lingerMs: number,
  ) {}

  note(script: Script, orders: Booked[]): void {
    if (this.lingerMs === 0 || !script.moves.some(disturbs)) return;
    this.#firstAt ??= stopwatchMs();
    this.#passed.push({ script, orders, at: stopwatchMs() });
  }

  /** For when the application's data may be gone. */
  forget(): void {
    this.#passed = [];
    this.#firstAt = undefined;
  }

  /** Reads those that have had their time. */
  look(): Promise<LateEffect | undefined> {
    const young = this.#passed.findIndex(({ at }) => stopwatchMs() - at < this.lingerMs);
    return this.#read(this.#passed.splice(0, young < 0 ? Infinity : young));
  }

  /** Reads them all. An application that works in the background first gets the time to show what the oldest left. */
  async lookAtLast(): Promise<LateEffect | undefined> {
    const { waiting, effects, settings } = this.context;
    const until = effects?.workMs ? (this.#firstAt ?? 0) + this.lingerMs : 0;
    while (this.#passed.length > 0 && stopwatchMs() < until) {
      settings.onProgress?.("Waiting for late effects");
      const late = await this.#read(this.#passed.slice(0, WATCHED));
      if (late) return late;
      await waiting.sleep(Math.min(LOOK_GAP_MS, until - stopwatchMs()));
    }
    return this.#read(this.#passed.splice(0));
  }

  async #read(schedules: Passed[]): Promise<LateEffect | undefined> {
    const watcher = this.context.effects;
    if (!watcher) return undefined;
    for (const { script, orders, at } of schedules) {
      const readings = await watcher.readAll(orders);
      const found = orders.map((order, index) => readings[index] && mismatchOf(watcher, order, readings[index]));
      // A state may rightly have moved on since, and only a count can't.
      const mismatch = found.find((each) => each?.kind === "doubled" || each?.kind === "unpaid");
      if (mismatch) return { script, mismatch, afterMs: stopwatchMs() - at };
    }
    return undefined;
  }
}
