import type { ClockReading } from "../../control/responses.ts";
import { type HookladderError, invalidField } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { isoTime, SECOND_MS } from "../../shared/time.ts";
import type { Context } from "../context.ts";
import type { Scheduler } from "../delivery/scheduler.ts";

/**
 * A move also climbs the ladder with deliveries made while it runs, such as those that a handler causes: one for each
 * in its backlog, and this many more. It doesn't wait for any after those, so a stream of payments can't keep it open.
 */
const NEWCOMERS = 50;
const COUNTED_BACKLOG = 10_000;

interface Advance {
  /** The last delivery that existed at its start. */
  lastAtStart: number;
  /** The last delivery that it waits for. */
  horizon: number;
  cancelledBy: HookladderError | undefined;
}

/** Moves time by steps, and only while nothing that is due is in flight. Moves queue behind one another. */
export class ClockAdvances {
  readonly #open = new Set<Advance>();
  #last: Promise<unknown> = Promise.resolve();
  #closedBy: HookladderError | undefined;

  constructor(
    private readonly context: Context,
    private readonly scheduler: Scheduler,
  ) {}

  read(): ClockReading {
    const { clock, commits } = this.context;
    const now = clock.now();
    // Downtime counts at speed 1, so a faster clock would come back from a crash earlier than it was last seen.
    if (clock.speed > 1) commits.saveTime();
    const dueAt = this.#nextDueAt();
    return {
      now: isoTime(now),
      speed: clock.speed,
      next_due_at: dueAt === Infinity ? null : isoTime(Math.max(dueAt, now)),
    };
  }

  setSpeed(speed: number): ClockReading {
    const { clock, commits, store } = this.context;
    commits.now(
      () => store.clock.save({ ...clock.record(), speed }),
      () => clock.setSpeed(speed),
    );
    this.scheduler.retime();
    return this.read();
  }

  /** `targetFrom` is asked once the moves before this one have ended. */
  advance(targetFrom: (now: number) => number): Promise<ClockReading> {
    return this.#queue(async (advance) => {
      const target = targetFrom(this.context.clock.now());
      if (target > LIMITS.lastInstantMs)
        throw invalidField("by", "would take the clock past the year 9000; reset it first");
      await this.#runTo(advance, target);
    });
  }

  next(): Promise<ClockReading> {
    return this.#queue(async (advance) => {
      const dueAt = this.#nextDueAt(advance.horizon);
      if (dueAt !== Infinity) await this.#runTo(advance, dueAt);
    });
  }

  drain(): Promise<ClockReading> {
    return this.#queue(async (advance) => {
      for (;;) {
        const dueAt = this.scheduler.nextDueAt(advance.lastAtStart);
        if (dueAt > LIMITS.lastInstantMs) return;
        await this.#runTo(advance, dueAt, Infinity);
      }
    });
  }

  /** Fails the move under way and those queued behind it. */
  cancel(error: HookladderError): void {
    for (const advance of this.#open) advance.cancelledBy = error;
    this.scheduler.failWaiters(error);
  }

  /** Also refuses every move from now on. */
  close(error: HookladderError): void {
    this.#closedBy = error;
    this.cancel(error);
  }

  #queue(run: (advance: Advance) => Promise<void>): Promise<ClockReading> {
    const advance: Advance = { lastAtStart: 0, horizon: 0, cancelledBy: this.#closedBy };
    this.#open.add(advance);
    const done = this.#last.then(() => this.#perform(advance, run)).finally(() => this.#open.delete(advance));
    this.#last = done.catch(() => {});
    return done;
  }

  async #perform(advance: Advance, run: (advance: Advance) => Promise<void>): Promise<ClockReading> {
    const { clock, store, commits } = this.context;
    if (advance.cancelledBy) throw advance.cancelledBy;
    advance.lastAtStart = store.queue.lastId();
    advance.horizon = advance.lastAtStart + this.scheduler.backlog(COUNTED_BACKLOG) + NEWCOMERS;
    clock.setSuspended(true);
    try {
      const inFlight = new Set(this.scheduler.openAttempts());
      await this.#until(advance, () => !this.scheduler.hasOpenAttempt((open) => inFlight.has(open)));
      await this.#quiesce(advance);
      await run(advance);
      commits.now(() => {});
      return this.read();
    } finally {
      clock.setSuspended(false);
      this.scheduler.retime();
    }
  }

  async #runTo(advance: Advance, target: number, latest = target): Promise<void> {
    const { clock } = this.context;
    do {
      clock.moveTo(Math.min(this.#nextDueAt(advance.horizon), target));
      if (clock.speed > 0) await this.#overlap(advance, latest);
      await this.#quiesce(advance);
    } while (clock.now() < Math.min(target, LIMITS.lastInstantMs));
  }

  /**
   * A running clock leaves due times a few milliseconds apart, and waiting out each would send them one by one. So those
   * of the next moments start too, each at its own time, before the answers are in. No retry can fall among them.
   */
  async #overlap(advance: Advance, latest: number): Promise<void> {
    const [{ clock, settings, store }, scheduler] = [this.context, this.scheduler];
    const end = Math.min(
      latest,
      clock.now() + Math.min(SECOND_MS * Math.max(1, clock.speed), ...settings.ladderMs) - 1,
    );
    for (;;) {
      await this.#until(advance, () => scheduler.hasCaughtUp || scheduler.nextDueAt(advance.horizon) > clock.now());
      const next = scheduler.nextStartAt;
      if (next <= clock.now() || next > end || next >= store.timers.nextDueAt()) return;
      clock.moveTo(next);
    }
  }

  #nextDueAt(horizon?: number): number {
    return Math.min(this.scheduler.nextDueAt(horizon), this.context.store.timers.nextDueAt());
  }

  async #quiesce(advance: Advance): Promise<void> {
    const { clock, store } = this.context;
    if (store.timers.nextDueAt() <= clock.now()) {
      await this.#until(advance, () => store.timers.nextDueAt() > clock.now());
      // The move itself made these events, so it waits for all of them.
      advance.horizon = Math.max(advance.horizon, store.queue.lastId());
    }
    await this.#until(
      advance,
      () =>
        !this.scheduler.hasOpenAttempt(({ deliveryId, manual }) => !manual && deliveryId <= advance.horizon) &&
        this.scheduler.nextDueAt(advance.horizon) > clock.now(),
    );
  }

  async #until(advance: Advance, isDone: () => boolean): Promise<void> {
    if (!advance.cancelledBy) await this.scheduler.until(isDone);
    if (advance.cancelledBy) throw advance.cancelledBy;
  }
}
