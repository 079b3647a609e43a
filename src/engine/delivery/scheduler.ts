import type { HookladderError } from "../../shared/errors.ts";
import { clearTimeout, setTimeout } from "../../shared/timers.ts";
import type { EndpointRecord } from "../../store/endpoints.ts";
import type { Context } from "../context.ts";
import { Lane, type OpenAttempt } from "./lane.ts";

interface Waiter {
  isDone: () => boolean;
  resolve: () => void;
  reject: (error: unknown) => void;
}

/** About 24.8 days. Node runs a longer timeout at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Keeps the lanes and the timers going: after every commit, and by one timeout for the next due time. It never polls. */
export class Scheduler {
  readonly #lanes = new Map<number, Lane>();
  readonly #waiters = new Set<Waiter>();
  #timeout: NodeJS.Timeout | undefined;
  #timeoutDueAt = Infinity;
  #started = false;

  constructor(
    private readonly context: Context,
    private readonly fireTimers: () => void,
  ) {
    context.notices.on("change", () => this.wake());
    context.notices.on("starved", (error) => this.#failCalls(error));
  }

  start(): void {
    this.#started = true;
    this.wake();
  }

  /** Starts no more attempts. Those in flight go on. */
  stop(): void {
    this.#started = false;
    for (const lane of this.#lanes.values()) lane.stop();
    this.#setTimeout(Infinity);
  }

  laneOf(endpoint: EndpointRecord): Lane {
    let lane = this.#lanes.get(endpoint.id);
    if (!lane) {
      lane = new Lane(this.context, endpoint, () => this.#waiters.size > 0);
      this.#lanes.set(endpoint.id, lane);
    }
    return lane;
  }

  dropLanes(): void {
    for (const lane of this.#lanes.values()) lane.stop();
    this.#lanes.clear();
  }

  wake(): void {
    const { commits } = this.context;
    commits.guarded(() => {
      if (this.#started) this.#fillLanes();
      for (const waiter of this.#waiters) {
        if (!waiter.isDone()) continue;
        waiter.resolve();
        this.#waiters.delete(waiter);
      }
    });
    if (commits.blockedBy) this.#failCalls(commits.blockedBy);
  }

  /** Whether all that is due has been started. */
  get hasCaughtUp(): boolean {
    return this.#openLanes().every((lane) => !lane.hasBacklog);
  }

  /** Of what hasn't been started. */
  get nextStartAt(): number {
    return Math.min(...this.#openLanes().map(({ wakeAt }) => wakeAt));
  }

  /** For when time has jumped or changed speed, which makes the timeout wrong. */
  retime(): void {
    this.#setTimeout(Infinity);
    this.wake();
  }

  /** Resolves when `isDone` holds, which is asked now and after each commit. */
  until(isDone: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiters.add({ isDone, resolve, reject });
      this.context.commits.hurry();
      this.wake();
    });
  }

  openAttempts(): OpenAttempt[] {
    return [...this.#lanes.values()].flatMap((lane) => [...lane.openAttempts.values()]);
  }

  hasOpenAttempt(matches: (open: OpenAttempt) => boolean): boolean {
    for (const lane of this.#lanes.values())
      for (const open of lane.openAttempts.values()) if (matches(open)) return true;
    return false;
  }

  /** The first due time of a delivery up to `lastId` that isn't held. */
  nextDueAt(lastId?: number): number {
    return Math.min(
      ...this.#openLanes().map(({ endpoint }) => this.context.store.queue.nextDueAt(endpoint.id, -1, lastId)),
    );
  }

  /** Unfinished deliveries that aren't held, counting at most `atMostEach` for an endpoint. */
  backlog(atMostEach: number): number {
    return this.#openLanes().reduce(
      (sum, { endpoint }) => sum + this.context.store.queue.unfinished(endpoint.id, atMostEach),
      0,
    );
  }

  failWaiters(error: HookladderError): void {
    for (const waiter of this.#waiters) waiter.reject(error);
    this.#waiters.clear();
  }

  discardOpenAttempts(): void {
    for (const lane of this.#lanes.values()) lane.discard();
    this.context.commits.discardResults();
  }

  /** Every call that waits for a handler hears of our own trouble at once. */
  #failCalls(error: HookladderError): void {
    this.failWaiters(error);
    for (const lane of this.#lanes.values()) lane.failRequests(error);
  }

  #openLanes(): Lane[] {
    return [...this.#lanes.values()].filter((lane) => lane.isOpen);
  }

  #fillLanes(): void {
    const { clock, store } = this.context;
    const now = clock.now();
    const timerAt = store.timers.nextDueAt();
    if (timerAt <= now) this.fireTimers();
    let wakeAt = timerAt > now ? timerAt : Infinity;
    for (const lane of this.#lanes.values()) {
      if (lane.endpoint.removed && lane.openAttempts.size === 0) this.#lanes.delete(lane.endpoint.id);
      lane.fill();
      // A lane that is overdue is full, and its next commit wakes it.
      if (lane.isOpen && lane.wakeAt > now) wakeAt = Math.min(wakeAt, lane.wakeAt);
    }
    this.#setTimeout(clock.isRunning ? wakeAt : Infinity);
  }

  #setTimeout(dueAt: number): void {
    if (dueAt === this.#timeoutDueAt) return;
    clearTimeout(this.#timeout);
    this.#timeoutDueAt = dueAt;
    if (dueAt === Infinity) return;
    const { clock } = this.context;
    const waitMs = Math.ceil((dueAt - clock.now()) / clock.speed);
    this.#timeout = setTimeout(() => this.retime(), Math.max(0, Math.min(waitMs, LONGEST_TIMER_MS)));
  }
}
