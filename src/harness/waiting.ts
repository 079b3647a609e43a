import { setMaxListeners } from "node:events";
import { interruption } from "../shared/errors.ts";
import { clearTimeout, setTimeout, stopwatchMs } from "../shared/timers.ts";

const FIRST_GAP_MS = 5;
const LONGEST_GAP_MS = 250;

/** Every wait of a run, so that an interruption ends them all, and the time spent asleep is known. */
export class Waiting {
  wasInterrupted = false;
  asleepMs = 0;
  /** Spent waiting for the application to start. It is at work then, so this isn't counted as asleep. */
  startingMs = 0;
  #isCleaningUp = false;
  #controller = Waiting.#newController();

  static #newController(): AbortController {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    return controller;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  interrupt(): void {
    this.wasInterrupted = true;
    if (!this.#isCleaningUp) this.#controller.abort(interruption());
  }

  /** Lets the cleaning up that follows an interruption wait again. */
  resume(): void {
    if (this.signal.aborted) this.#controller = Waiting.#newController();
  }

  /** Cleaning up runs to its end, whether an interruption comes before it or during it. */
  async undisturbed<T>(work: () => Promise<T>): Promise<T> {
    this.resume();
    this.#isCleaningUp = true;
    return work().finally(() => {
      this.#isCleaningUp = false;
    });
  }

  async sleep(ms: number): Promise<void> {
    const { signal } = this;
    signal.throwIfAborted();
    if (ms <= 0) return;
    const startedAt = stopwatchMs();
    await new Promise<void>((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      signal.addEventListener("abort", wake);
    });
    this.asleepMs += stopwatchMs() - startedAt;
    signal.throwIfAborted();
  }

  async untilStarted(isDone: () => Promise<boolean>, withinMs: number, gapMs: number): Promise<void> {
    const before = this.asleepMs;
    await this.until(isDone, withinMs, gapMs);
    // It may have been ready for all of the last gap.
    const startingMs = Math.max(0, this.asleepMs - before - gapMs);
    this.startingMs += startingMs;
    this.asleepMs -= startingMs;
  }

  /** Asks at once, and then ever more rarely. False when the time ran out first. */
  async until(isDone: () => Promise<boolean>, withinMs: number, longestGapMs = LONGEST_GAP_MS): Promise<boolean> {
    const giveUpAt = stopwatchMs() + withinMs;
    for (let gapMs = FIRST_GAP_MS; !(await isDone()); gapMs = Math.min(gapMs * 1.5, longestGapMs)) {
      if (stopwatchMs() >= giveUpAt) return false;
      await this.sleep(gapMs);
    }
    return true;
  }
}
