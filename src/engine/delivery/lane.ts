import type { HookladderError } from "../../shared/errors.ts";
import { parseTarget } from "../../shared/target.ts";
import { setImmediate } from "../../shared/timers.ts";
import type { EndpointRecord, FaultRecord } from "../../store/endpoints.ts";
import type { Job } from "../../store/queue.ts";
import type { Answer } from "../../transport/answer.ts";
import { Sender } from "../../transport/sender.ts";
import type { Context } from "../context.ts";
import { prepare, putOff, type Recorded, record, send } from "./attempt.ts";
import { recordFaultUse, sendUnder, takeFault } from "./faults.ts";

/** An attempt from its start until its result is committed. */
export interface OpenAttempt {
  deliveryId: number;
  manual: boolean;
  /** Tells whoever asked for it its answers once they are logged, or that it wasn't made. */
  report: ((answers: Answer[] | undefined) => void) | undefined;
  fail?(error: HookladderError): void;
}

/** Due deliveries read in one query. */
const READ_AHEAD = 200;

/** One endpoint's attempts, at bounded concurrency. Lanes share nothing, so a dead endpoint delays no other. */
export class Lane {
  readonly openAttempts = new Map<number, OpenAttempt>();
  /** Nothing that is still unread is due before this. */
  wakeAt = 0;

  /** By URL: attempts to an earlier one may still be in flight. */
  readonly #senders = new Map<string, Sender>();
  /** Due, next one last. */
  #ready: Job[] = [];
  /** Reading goes on from here, past what is in flight. Nothing that is still unread sorts before it. */
  #lastRead: Job | undefined;
  /** Pings and resends, which go first. */
  #requested: OpenAttempt[] = [];
  #awaitingAnswers = 0;
  #stopped = false;

  constructor(
    private readonly context: Context,
    readonly endpoint: EndpointRecord,
    /** Whether some call is waiting for attempts to end. */
    private readonly isAwaited: () => boolean,
  ) {}

  get isOpen(): boolean {
    return this.endpoint.enabled && !this.endpoint.removed && !this.#stopped;
  }

  get hasBacklog(): boolean {
    return this.#ready.length > 0 || this.wakeAt <= this.context.clock.now();
  }

  /** Starts all that is due and fits. */
  fill(): void {
    const { url } = this.endpoint;
    const { settings, commits } = this.context;
    if (!this.isOpen || url === null || commits.blockedBy) return;
    while (this.#awaitingAnswers < settings.concurrency && (this.#startRequested(url) || this.#startDue(url)));
  }

  /** Of a new delivery, whose id sorts it after all others that are due at the same time. */
  expect(dueAt: number): void {
    if (dueAt < (this.#lastRead?.dueAt ?? -1)) this.#lastRead = undefined;
    if (dueAt < this.wakeAt) this.wakeAt = dueAt;
  }

  /** Takes a new delivery without reading it back, unless one that is still unread should go first. */
  offer(job: Job & { dueAt: number }): void {
    const isNext = job.dueAt < this.wakeAt && job.dueAt <= this.context.clock.now();
    if (isNext && this.isOpen && this.#ready.length < READ_AHEAD) {
      this.#ready.unshift(job);
      this.#lastRead = job;
    } else this.expect(job.dueAt);
  }

  /** Sends one delivery ahead of the queue. Undefined when the lane closed first. */
  request(deliveryId: number, manual: boolean): Promise<Answer[] | undefined> {
    if (!this.isOpen) return Promise.resolve(undefined);
    return new Promise((report, fail) => {
      this.#requested.push({ deliveryId, manual, report, fail });
      this.fill();
    });
  }

  /** Forgets what was read ahead, after the endpoint or its queue has changed. */
  refresh(): void {
    this.#ready = [];
    this.#lastRead = undefined;
    this.wakeAt = 0;
    if (!this.isOpen) this.#dropRequested();
  }

  failRequests(error: HookladderError): void {
    for (const open of [...this.#requested.splice(0), ...this.openAttempts.values()]) open.fail?.(error);
  }

  stop(): void {
    this.#stopped = true;
    this.refresh();
  }

  /** Cuts attempts in flight without logging them. Unless the queue is emptied too, they are simply still due. */
  discard(): void {
    for (const open of this.openAttempts.values()) open.report?.(undefined);
    this.openAttempts.clear();
    this.#awaitingAnswers = 0;
    this.#dropRequested();
    this.refresh();
    for (const sender of this.#senders.values()) sender.abort();
  }

  #expectAgain(dueAt: number): void {
    if (dueAt === this.#lastRead?.dueAt) this.#lastRead = undefined;
    this.expect(dueAt);
  }

  #dropRequested(): void {
    for (const open of this.#requested.splice(0)) open.report?.(undefined);
  }

  #startRequested(url: string): boolean {
    // One attempt per delivery at a time, so each starts from the progress that the last one left.
    const index = this.#requested.findIndex(({ deliveryId }) => !this.openAttempts.has(deliveryId));
    const open = index < 0 ? undefined : this.#requested.splice(index, 1)[0];
    if (!open) return false;
    const job = this.context.store.queue.job(open.deliveryId);
    this.#ready = this.#ready.filter(({ id }) => id !== open.deliveryId);
    if (job && (open.manual || job.dueAt !== null)) this.#start(url, job, open);
    else open.report?.(job && []);
    return true;
  }

  #startDue(url: string): boolean {
    if (this.#ready.length === 0) this.#readAhead();
    const job = this.#ready.pop();
    if (job) this.#start(url, job, { deliveryId: job.id, manual: false, report: undefined });
    return job !== undefined;
  }

  #readAhead(): void {
    const { store, clock } = this.context;
    const now = clock.now();

    while (this.#ready.length === 0 && this.wakeAt <= now) {
      const due = store.queue.due(this.endpoint.id, this.#lastRead, now, READ_AHEAD);
      if (due.length < READ_AHEAD) this.wakeAt = store.queue.nextDueAt(this.endpoint.id, now);
      this.#lastRead = due.at(-1) ?? this.#lastRead;
      this.#ready = due.filter(({ id }) => !this.openAttempts.has(id)).reverse();
    }
  }

  #senderFor(url: string): Sender {
    const { settings, notices } = this.context;
    const sender =
      this.#senders.get(url) ?? new Sender(parseTarget(url), settings, (error) => notices.emit("starved", error));
    this.#senders.set(url, sender);
    return sender;
  }

  #start(url: string, job: Job, open: OpenAttempt): void {
    const context = this.context;
    const sender = this.#senderFor(url);
    const at = context.clock.now();
    // Somebody is waiting for a ping or a resend, so those are never put off.
    const fault = takeFault(this.endpoint, at, job.delayedRung === null && !open.report, job.event.type);
    const isLive = () => this.openAttempts.get(job.id) === open;
    const finish = (write: () => Recorded) => {
      if (isLive()) this.#finish(open, fault, write);
    };
    this.openAttempts.set(job.id, open);
    this.#awaitingAnswers++;

    if (fault?.kind === "delay") {
      const dueAt = at + fault.byMs;
      setImmediate(finish, () => putOff(context, job, dueAt));
      return;
    }
    const attempt = prepare(context, this.endpoint, sender.target, job, { at, manual: open.manual, fault });
    sendUnder(
      fault,
      (done) => send(sender, attempt, isLive, done),
      (answers) => finish(() => record(context, this.endpoint, attempt, answers)),
    );
  }

  #finish(open: OpenAttempt, fault: FaultRecord | null, write: () => Recorded): void {
    const context = this.context;
    let recorded: Recorded;
    this.#awaitingAnswers--;
    if (this.hasBacklog) context.commits.guarded(() => this.fill());
    context.commits.keep(
      {
        write: () => {
          recorded = write();
          if (fault) recordFaultUse(context, this.endpoint, fault);
        },
        committed: () => {
          this.openAttempts.delete(open.deliveryId);
          if (recorded.dueAt !== null) this.#expectAgain(recorded.dueAt);
          context.notices.emit("attempts", open.deliveryId, recorded.logged);
          open.report?.(recorded.logged.map(({ answer }) => answer));
        },
      },
      !open.report && (this.hasBacklog || (context.commits.isCrowded && !this.isAwaited())),
    );
  }
}
