// How quickly the application answers, and how many requests may wait for it together.

import pLimit from "p-limit";
import pMap from "p-map";
import type { EffectWatcher } from "../observe/effects.ts";
import type { Reply } from "../verdict/reply.ts";

/** Below this, doing one thing at a time costs little, and keeps every effect and line of its log beside its cause. */
const SLOW_MS = 250;
/** There are many more readings than events. */
const SLOW_READING_MS = 25;
/** One answer may be slow by chance. */
const REMEMBERED_ANSWERS = 3;

/** Whether its worker or its probe is slow enough for waits to be worth sharing. */
export const hasLongWaits = ({ effects }: { effects: EffectWatcher | undefined }) =>
  effects !== undefined && (effects.delayMs > SLOW_MS || (effects.quickestReadingMs ?? 0) > SLOW_READING_MS);

export class Pace {
  /** Set once it has been seen to answer one request at a time. */
  takesTurns = false;
  #answersMs: number[] = [];
  readonly #limit = pLimit(1);

  /** For a real paid event that was sent alone. */
  noteAnswer({ acknowledged, durationMs }: Reply): void {
    if (acknowledged) this.#answersMs = [...this.#answersMs, durationMs].slice(-REMEMBERED_ANSWERS);
  }

  get answerMs(): number {
    return this.#answersMs.length > 0 ? Math.min(...this.#answersMs) : 0;
  }

  get isSlow(): boolean {
    return this.answerMs > SLOW_MS;
  }

  /** It is more than 1 only for a slow application that has served that many at once, and soundly. */
  get width(): number {
    return this.#limit.concurrency;
  }

  /** For requests that were sent together, and did no harm. */
  noteCrowd(answers: Reply[]): void {
    if (!this.isSlow || !answers.every(({ acknowledged }) => acknowledged)) return;
    const rounds = Math.round(Math.max(...answers.map(({ durationMs }) => durationMs)) / this.answerMs);
    this.#limit.concurrency = Math.max(1, Math.floor(answers.length / Math.max(1, rounds)));
  }

  /** Sends a request once there is room for it. */
  inLine<T>(send: () => Promise<T>): Promise<T> {
    return this.#limit(send);
  }

  /** For pieces of work that don't depend on one another. Each has `requests` under way at a time. */
  each<T, R>(items: Iterable<T>, work: (item: T, index: number) => Promise<R>, requests = 1): Promise<R[]> {
    return pMap(items, work, { concurrency: Math.ceil(this.width / requests) || 1 });
  }

  async oneAtATime(work: () => Promise<void>): Promise<void> {
    const { width } = this;
    this.#limit.concurrency = 1;
    await work().finally(() => {
      this.#limit.concurrency = width;
    });
  }
}
