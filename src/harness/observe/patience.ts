// How long an effect is waited for once a later payment has overtaken it. That is learned from the application.

import type { AppSettings } from "../../shared/config/app.ts";
import { SECOND_MS } from "../../shared/time.ts";

export const DEFAULT_EFFECT_MS = 30 * SECOND_MS;
/** For one that has always done its work by the time it answered. */
const PROMPT_MS = SECOND_MS;
/** With nothing to recover from, only slowness could keep an effect behind a later payment's. */
const UNDISTURBED = { leastMs: 10 * SECOND_MS, timesItsWork: 5 };
const KNOWN_TIMES_ITS_WORK = 3;

export interface Circumstances {
  /** A kill or an outage may have cut the work short, and a lease or a back-off may hold it up. */
  isDisturbed?: boolean;
  /** The application has refused an event, as it may for as long as a lock of its own lasts. */
  wasRefused?: boolean;
  /** A check that does the same has lost a payment already, after a whole wait. */
  isKnownToBeLost?: boolean;
}

export class Patience {
  readonly limitMs: number;
  readonly floorMs: number;
  /** The longest that an effect has taken after its answer. Zero for a handler that works before it answers. */
  delayMs = 0;

  constructor(
    private readonly app: AppSettings,
    /** Undefined when there is no database to look at. */
    private readonly hasUnfinishedJobs: () => Promise<boolean | undefined>,
  ) {
    this.limitMs = app.effect_timeout ?? DEFAULT_EFFECT_MS;
    this.floorMs = app.settle ?? 0;
  }

  /** How long background work has been seen to take, or the user has said that it may. */
  get workMs(): number {
    return Math.max(this.floorMs, this.delayMs);
  }

  noteDelay(ms: number): void {
    this.delayMs = Math.max(this.delayMs, ms);
  }

  async forMissingEffect({ isDisturbed, wasRefused, isKnownToBeLost }: Circumstances): Promise<number> {
    const { limitMs, workMs } = this;
    if (isKnownToBeLost) return Math.min(limitMs, Math.max(PROMPT_MS, KNOWN_TIMES_ITS_WORK * workMs));
    if (this.app.effect_timeout !== undefined) return limitMs;
    const hasJobs = await this.hasUnfinishedJobs();
    const isPrompt = workMs === 0 && !wasRefused;
    if (hasJobs || (isDisturbed && !(isPrompt && hasJobs === false))) return limitMs;
    return isPrompt ? PROMPT_MS : Math.min(limitMs, Math.max(UNDISTURBED.leastMs, UNDISTURBED.timesItsWork * workMs));
  }
}
