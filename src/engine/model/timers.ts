import { onTimer } from "../../gateways/model/timer.ts";
import { notFound } from "../../shared/errors.ts";
import type { Context } from "../context.ts";
import type { Scheduler } from "../delivery/scheduler.ts";
import type { Writer } from "./writer.ts";

/** Timers per commit, so that other calls are served in between. */
const SLICE = 200;

/** Fires timers in order: those on the main clock as it moves, and those on another when that is advanced. */
export class Timers {
  #isFiring = false;

  constructor(
    private readonly context: Context,
    private readonly writer: Writer,
    private readonly scheduler: Scheduler,
  ) {}

  /** On the main clock. */
  fireDue(): void {
    if (this.#isFiring) return;
    this.#isFiring = true;
    const { clock, commits } = this.context;
    commits.keep({ write: () => this.#fireSlice(null, clock.now()), committed: () => this.release() });
  }

  /** Lets `fireDue` start again, after its last commit was made or discarded. */
  release(): void {
    this.#isFiring = false;
  }

  /** Moves one of the other clocks. At each time that something is due, it waits for the answers to the events so far. */
  async advance(clockId: string, to: number): Promise<void> {
    const { store, clock } = this.context;
    while (!(await this.step(clockId, to))) {
      const lastId = store.queue.lastId();
      await this.scheduler.until(() => this.scheduler.nextDueAt(lastId) > clock.now());
    }
  }

  /** Goes as far as the next time that something is due. True when it has reached `to`. */
  step(clockId: string, to: number): Promise<boolean> {
    const { store, commits } = this.context;
    return commits.submit(() => {
      const now = store.clock.timeOn(clockId);
      if (now === undefined) throw notFound(`No clock ${clockId}.`);
      const next = Math.max(now, store.timers.firstOn(clockId)?.dueAt ?? Infinity);
      const isDone = next > Math.max(now, to);
      if (isDone) store.clock.setTimeOn(clockId, to);
      else this.#fireSlice(clockId, next);
      return isDone;
    });
  }

  /** One at a time, since each may set or cancel the next. */
  #fireSlice(clockId: string | null, until: number): void {
    const { store, state, clock, settings } = this.context;
    for (let fired = 0; fired < SLICE; fired++) {
      const timer = store.timers.firstOn(clockId);
      if (!timer || timer.dueAt > until) return;
      if (clockId !== null) store.clock.setTimeOn(clockId, timer.dueAt);
      const writes = onTimer(settings.gateway, timer, state, state.timeOn(clockId) ?? until);
      store.timers.change(timer.kind, timer.objectId, clockId, { [timer.name]: null });
      this.writer.write(writes, clock.now());
    }
  }
}
