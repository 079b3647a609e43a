import { cannotRun, HookladderError } from "../shared/errors.ts";
import { clearImmediate, clearTimeout, setImmediate, setTimeout } from "../shared/timers.ts";
import { damageIn, isDamage, isOutOfSpace, writeFailure } from "../store/failures.ts";
import type { Store } from "../store/store.ts";
import type { Clock } from "./clock/clock.ts";
import type { Notices } from "./notices.ts";

/** The result of a request that was really sent. It can't be refused, so it is kept until it is stored. */
export interface Result {
  write(): void;
  committed(): void;
}

interface Submission extends Result {
  refuse(error: unknown): void;
}

const STORAGE_RETRY_MS = 1000;

/** A commit rewrites much the same pages for few results as for many. A crash sends at most a group again. */
const GROUP_RESULTS = 1000;
const GROUP_MS = 50;

export const closedError = () => cannotRun("closed", "The simulator is shutting down.");

/** Every write goes through here. Those of one event-loop turn share a transaction, along with the time. */
export class Commits {
  #submissions: Submission[] = [];
  #results: Result[] = [];
  #sequels: (() => void)[] = [];
  /** From a commit that several callers share, until one that has none. */
  #isCrowded = false;
  #areResultsDue = false;
  #turn: NodeJS.Immediate | undefined;
  /** For a group that is waiting, or for the next try after a failure. */
  #timer: NodeJS.Timeout | undefined;
  #closed = false;
  #damage: HookladderError | undefined;
  /** Of a write. It stands until there is room again. */
  #failure: HookladderError | undefined;

  /** Set while results can't be stored. No attempt starts then, or a full disk would become a resend loop. */
  blockedBy: HookladderError | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly notices: Notices,
  ) {}

  /** Commits at once, then runs `committed`, which is where memory may follow the database. */
  now<T>(write: () => T, committed?: () => void): T {
    const value = this.#transact(write);
    this.guarded(() => committed?.());
    this.notices.emit("change");
    if (this.#damage) throw this.#damage;
    return value;
  }

  /** Why it can't work just now, if so. */
  trouble(): HookladderError | undefined {
    if (this.#failure && !this.blockedBy && this.#makesRoom()) this.#failure = undefined;
    return this.blockedBy ?? this.#failure;
  }

  /** For reads that no caller is waiting on, where damage would otherwise end the process. */
  guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!this.noteDamage(error)) throw error;
    }
  }

  /** Damage ends all sending and storing, since what is sent could no longer be accounted for. */
  noteDamage(error: unknown): HookladderError | undefined {
    if (!isDamage(error)) return undefined;
    if (this.#damage) return this.#damage;
    this.#damage = this.blockedBy = damageIn(this.store.path, error);
    this.notices.emit("damaged", this.#damage);
    this.notices.emit("change");
    return this.#damage;
  }

  /** Resolves once committed. `write` may refuse with a HookladderError, but only before it has written anything. */
  submit<T>(write: () => T): Promise<T> {
    if (this.#closed) return Promise.reject(closedError());
    return new Promise((resolve, reject) => {
      let value: T;
      let isRefused = false;
      this.#submissions.push({
        write() {
          try {
            if (!isRefused) value = write();
          } catch (error) {
            if (!(error instanceof HookladderError)) throw error;
            isRefused = true;
            reject(error);
          }
        },
        committed: () => resolve(value),
        refuse: reject,
      });
      this.#schedule();
    });
  }

  /** From inside a write: runs `sequel` as soon as that has been committed, and never if it is undone. */
  whenCommitted(sequel: () => void): void {
    this.#sequels.push(sequel);
  }

  get isCrowded(): boolean {
    return this.#isCrowded;
  }

  /** `mayWait` says that nobody is waiting for this commit in particular. */
  keep(result: Result, mayWait = false): void {
    this.#results.push(result);
    if (!mayWait || this.#results.length >= GROUP_RESULTS) this.hurry();
    else this.#timer ??= setTimeout(() => this.flush(), GROUP_MS);
  }

  /** Has the results that are waiting committed in this turn. */
  hurry(): void {
    if (this.#results.length === 0) return;
    this.#areResultsDue = true;
    this.#schedule();
  }

  flush(withResults = true): void {
    clearImmediate(this.#turn);
    this.#turn = undefined;
    if (withResults) {
      clearTimeout(this.#timer);
      this.#timer = undefined;
      this.#areResultsDue = false;
    }
    const submissions = this.#submissions.splice(0);
    const group = withResults ? [...submissions, ...this.#results] : submissions;
    this.#isCrowded = submissions.length > 1 || (this.#isCrowded && submissions.length > 0);
    try {
      this.#transact(() => {
        for (const each of group) each.write();
      });
    } catch (error) {
      for (const submission of submissions) submission.refuse(error);
      if (this.#results.length > 0 && !this.#closed && !this.#damage) this.#block(error as HookladderError);
      return;
    }
    if (withResults) this.discardResults();
    for (const each of group) this.guarded(each.committed);
    this.notices.emit("change");
  }

  discardResults(): void {
    this.#results = [];
    this.blockedBy = this.#damage;
  }

  /** Stores the time if it can. A failure is logged, and no reason to refuse a read. */
  saveTime(): void {
    try {
      this.#transact(() => {});
    } catch {}
  }

  close(): void {
    clearImmediate(this.#turn);
    clearTimeout(this.#timer);
    this.#closed = true;
  }

  #schedule(): void {
    this.#turn ??= setImmediate(() => this.flush(this.#areResultsDue || this.blockedBy !== undefined));
  }

  #block(error: HookladderError): void {
    this.blockedBy = error;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), STORAGE_RETRY_MS);
    this.notices.emit("change");
  }

  #makesRoom(): boolean {
    try {
      this.store.checkpoint();
      return true;
    } catch {
      return false;
    }
  }

  #transact<T>(write: () => T, mayRetry = true): T {
    if (this.#closed) throw closedError();
    if (this.#damage) throw this.#damage;
    try {
      this.#sequels = [];
      const value = this.store.transaction(() => {
        this.store.clock.save(this.clock.record());
        return write();
      });
      for (const sequel of this.#sequels.splice(0)) sequel();
      return value;
    } catch (error) {
      if (error instanceof HookladderError) throw error;
      if (mayRetry && isOutOfSpace(error) && this.#makesRoom()) return this.#transact(write, false);
      const damage = this.noteDamage(error);
      if (damage) throw damage;
      const failure = writeFailure(error);
      if (!this.#failure) this.notices.emit("storageFailed", failure);
      this.#failure = failure;
      throw failure;
    }
  }
}
