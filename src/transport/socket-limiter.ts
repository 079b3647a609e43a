import { cannotRun, type HookladderError } from "../shared/errors.ts";
import { clearTimeout, setTimeout, stopwatchMs } from "../shared/timers.ts";
import type { Failure } from "./failures.ts";

const RETRY_MS = 50;
/** The rest is left for the simulator's own server. */
const SHARE_KEPT = 0.75;

/** Holds requests back while this process has no descriptors for them, since that is no failure of the handler. */
export class SocketLimiter {
  readonly #waiting: (() => void)[] = [];
  #underWay = 0;
  #most = Infinity;
  #shortSince: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** `onStarved` is told when nothing could be sent for `patienceMs`. The requests go on waiting. */
  constructor(
    private readonly patienceMs: number,
    private readonly onStarved?: (error: HookladderError) => void,
  ) {}

  take(start: () => void): void {
    this.#waiting.push(start);
    this.#release();
  }

  giveBack(): void {
    this.#underWay--;
    this.#shortSince = undefined;
    // One more for each round of answers, as the shortage may be over.
    this.#most += 1 / this.#most;
    if (this.#waiting.length > 0) this.#release();
    else if (this.#underWay === 0) this.#most = Infinity;
  }

  putBack(start: () => void, { code, message }: Failure): void {
    this.#most = Math.max(1, Math.floor(--this.#underWay * SHARE_KEPT));
    this.#waiting.push(start);
    this.#shortSince ??= stopwatchMs();
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#release();
    }, RETRY_MS);
    if (stopwatchMs() - this.#shortSince <= this.patienceMs) return;
    this.#shortSince = undefined;
    this.onStarved?.(cannotRun(code, message));
  }

  dropWaiting(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#waiting.length = 0;
  }

  #release(): void {
    while (this.#underWay + 1 <= this.#most && this.#timer === undefined && this.#waiting.length > 0) {
      this.#underWay++;
      this.#waiting.shift()?.();
    }
  }
}
