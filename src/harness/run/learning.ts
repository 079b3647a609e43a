// Teaches the learned probe, from the first genuine payment that the application takes.

import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { formatSpan, SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import type { Handler } from "../app/handlers.ts";
import type { Snapshot } from "../database/rows.ts";
import { MAIL } from "../network/outgoing.ts";
import { columnsOf, isDistinctive, rowsGained, sumOf } from "../observe/learned/cells.ts";
import { nameOf } from "../observe/learned/effect.ts";
import { type Identity, identityOf } from "../observe/learned/identity.ts";
import type { Ledger } from "../observe/learned/ledger.ts";
import type { Lesson } from "../observe/learned/lesson.ts";
import { modelOf, summaryOf, tellsOrdersApart } from "../observe/learned/model.ts";
import { isLog, isValuable } from "../observe/learned/names.ts";
import type { LearnedProbe } from "../observe/learned/probe.ts";
import { mayHoldWork, tablesChanged, WorkWatcher, without } from "../observe/learned/work.ts";
import { DEFAULT_EFFECT_MS } from "../observe/patience.ts";
import { isTaken, type Reply } from "../verdict/reply.ts";
import { giveLesson, type LessonDependencies } from "./lesson.ts";
import type { HeldEvent, OpenOrder } from "./orders.ts";

/** How long nothing has to change: after the first payment, which shows the application's pace, and after the others. */
const QUIET_MS = { first: 300, later: 60, afterSpill: 500, forLateWork: { least: 2 * SECOND_MS, most: 5 * SECOND_MS } };
/** If the event has done nothing by then, the application may go by one of those that come with it. */
const COMPANIONS_AFTER_MS = 2 * SECOND_MS;

const NO_MAIL =
  "Payments made it connect to the mail sink, but no mail came, so mail wasn't judged. If its mailer needs a login, give it any user and password. The sink speaks no TLS.";

export class Learning {
  /** Why nothing could be learned, though a genuine payment was taken. */
  failure: { what: string; isItsFault: boolean } | undefined;
  /** What the lesson has left in doubt. */
  readonly #notes = new Set<string>();
  readonly #orders: Identity[] = [];
  #latest: Snapshot | undefined;
  #firstSnapshot: Snapshot | undefined;
  #lesson: (Lesson & { endedAt: number }) | undefined;
  #afterLesson: Snapshot | undefined;
  #sendsCompanions = false;
  #hasTriedToMail = false;
  readonly #work: WorkWatcher;

  constructor(
    private readonly context: LessonDependencies,
    readonly probe: LearnedProbe,
    readonly ledger: Ledger,
    private readonly onDelay: (ms: number) => void,
  ) {
    this.#work = new WorkWatcher(() => this.#look(), context.waiting);
  }

  /** What was learned, in a few lines. */
  get summary(): string[] {
    const { model } = this.probe;
    const lines = [...(model ? summaryOf(model) : []), ...this.#notes, ...(this.failure ? [this.failure.what] : [])];
    return lines.map((line) => this.context.environment.mask(line));
  }

  /** What a payment does, and no verdict takes in. */
  get warnings(): string[] {
    return [
      ...[...this.#work.unserved].map(
        (name) =>
          `Nothing took up the jobs in ${name}, so what they would do wasn't seen. If a worker does, start it too, in app.start.`,
      ),
      ...(this.probe.model?.uneven ?? []).map((name) => `Payments change ${name} unevenly, so it wasn't judged.`),
      ...(this.probe.model?.unwatched ?? []).map(
        (name) =>
          `${name} is in a table that is too large to watch whole, so a change to an old row may have been missed.`,
      ),
      ...(this.#hasTriedToMail ? [NO_MAIL] : []),
    ];
  }

  /** Pays the order, and gives the answer. If that is taken, and nothing has been learned yet, the lesson follows. A guess at what the handler takes isn't waited on for long. */
  async beginWith(
    handler: Handler,
    order: OpenOrder,
    send: (event: HeldEvent) => Promise<Reply>,
    isGuess = false,
  ): Promise<Reply> {
    const event = await order.settle();
    if (this.probe.model) return send(event);
    this.#identify(order);
    const before = await this.#look();
    if (!this.#firstSnapshot) this.#requireIgnoredToExist();
    this.#firstSnapshot ??= before;
    const answer = await send(event);
    if (isTaken(answer)) await this.#learnFrom(handler, event, before, isGuess);
    return answer;
  }

  /** Learns again, more patiently, if the lesson's orders have had effects since. True if it did. */
  async review(handler: Handler): Promise<boolean> {
    const [lesson, { model }] = [this.#lesson, this.probe];
    if (!lesson || !model) return false;
    this.#lesson = undefined;
    const now = await this.#look();
    const known = model.effects.map(nameOf);
    const { effects } = await modelOf({ ...lesson, paid: now }, this.context.settings.app.ignore ?? []);
    if (effects.every((effect) => effect.isOptional || known.includes(nameOf(effect))) && !hasLateTotal(lesson, now))
      return false;
    const { least, most } = QUIET_MS.forLateWork;
    const quietMs = Math.min(Math.max(stopwatchMs() - lesson.endedAt, least), most);
    await this.context.waiting.sleep(quietMs);
    await this.#giveLesson(handler, quietMs);
    this.#lesson = undefined;
    this.ledger.workMs = quietMs;
    return true;
  }

  /** Gives a function that says whether more than bookkeeping has changed since now, waiting for that a while. */
  async watchForChange(): Promise<(withinMs: number) => Promise<boolean>> {
    const [before, { settings, waiting }] = [await this.#look(), this.context];
    const ignored = [...(this.probe.model?.bookkeeping ?? []), ...(settings.app.ignore ?? [])];
    const hasChanged = async () =>
      tablesChanged(without(before, ignored), without(await this.#look(), ignored)).length > 0;
    return (withinMs) => waiting.until(hasChanged, withinMs);
  }

  /** Gives a function that says whether anything at all has been written since now. */
  async watchForWrite(): Promise<() => Promise<boolean>> {
    const rowsIn = (snapshot: Snapshot) => JSON.stringify([...snapshot.values()].map(({ rows }) => rows));
    const before = rowsIn(await this.#look());
    return async () => rowsIn(await this.#look()) !== before;
  }

  /** False if the database shows no job that is due soon. */
  async finishDueJobs(): Promise<boolean> {
    const tables = this.probe.source.tables && [...(this.#afterLesson?.keys() ?? [])];
    return this.#afterLesson && tables?.some(isLog) ? this.#work.finishDueJobs(this.#afterLesson) : false;
  }

  /** Undefined when that can't be seen. */
  async hasUnfinishedJobs(): Promise<boolean | undefined> {
    const { model, source } = this.probe;
    if (!model || !source.tables || !this.#afterLesson) return undefined;
    return mayHoldWork(this.#afterLesson, await this.#look(), model.bookkeeping);
  }

  async #learnFrom(
    handler: Handler,
    { companions = [], paymentId }: HeldEvent,
    before: Snapshot,
    isGuess: boolean,
  ): Promise<void> {
    const { settings, sender } = this.context;
    const { effect_timeout: limitMs = DEFAULT_EFFECT_MS, settle = 0, probe } = settings.app;
    settings.onProgress?.("Learning what a payment changes");
    // The user's own probe can do the waiting, for an application that sends nothing.
    const patienceMs = probe ? Math.min(limitMs, COMPANIONS_AFTER_MS) : limitMs;
    let changed = await this.#work.firstChange(before, Math.min(patienceMs, COMPANIONS_AFTER_MS));
    if (!changed && isGuess) return;
    if (!changed) {
      for (const each of companions) await sender.send(handler, { ...each, paymentId });
      changed = await this.#work.firstChange(before, Math.max(QUIET_MS.first, patienceMs - COMPANIONS_AFTER_MS));
      this.#sendsCompanions = true;
    }
    if (!changed) return this.#failInSilence(before, patienceMs);
    this.failure = undefined;
    await this.#work.finish(before, [], Math.max(QUIET_MS.first, settle), changed);
    await this.probe.source.tables?.findChangedRows();
    await this.#giveLesson(handler, Math.max(QUIET_MS.later, settle));
    // Work that has spilt from one round into the next looks uneven.
    if (this.probe.model?.uneven.length) await this.#giveLesson(handler, Math.max(QUIET_MS.afterSpill, settle));
  }

  async #giveLesson(handler: Handler, quietMs: number): Promise<void> {
    const [{ settings }, { outgoing }] = [this.context, this.context.environment];
    const mailConnections = outgoing.mailConnections;
    const identify = (order: OpenOrder) => this.#identify(order);
    const lesson = await giveLesson(this.context, {
      handler,
      quietMs,
      identify,
      work: this.#work,
      isWhole: this.#sendsCompanions,
    });
    const model = await modelOf(lesson, settings.app.ignore ?? []);
    this.#lesson = { ...lesson, endedAt: stopwatchMs() };
    this.#afterLesson = lesson.paid;
    this.#hasTriedToMail =
      outgoing.mailConnections > mailConnections && !outgoing.messages.some(({ channel }) => channel === MAIL);
    this.probe.adopt(model);
    this.ledger.workMs = this.#work.delayMs;
    if (this.#work.delayMs > 0) this.onDelay(this.#work.delayMs);
    await this.ledger.open();
    if (!tellsOrdersApart(model) && !settings.app.probe)
      this.failure = {
        what: `Nothing that a payment changes in app.database names its order or its buyer, so orders can't be told apart. ${settings.app.ignore?.length ? "Name less in app.ignore, or have" : "Have"} app.new_order sign up a buyer of its own with \${HOOKLADDER_EMAIL}, or add app.probe.`,
        isItsFault: false,
      };
  }

  #failInSilence(before: Snapshot, waitedMs: number): void {
    const { environment, settings } = this.context;
    const logs = [...(this.#latest?.values() ?? [])].filter(
      ({ name, rows }) => rowsGained(before.get(name)?.rows, rows).length > 0,
    );
    const where = environment.database?.address.shown;
    if (!where) return void this.#notes.add("A genuine payment caused no mail and no call to a service.");
    const what =
      logs.length > 0
        ? `only ${logs.map(({ name }) => name).join(", ")}, which we take for bookkeeping. If a worker does the rest, start it too, in app.start`
        : `nothing in ${where}. Check that the application uses this database`;
    const sentence = `Within ${formatSpan(waitedMs)}, a genuine payment changed ${what}.`;
    if (settings.app.probe) this.#notes.add(sentence);
    else this.failure = { what: sentence, isItsFault: settings.app.new_order !== undefined };
  }

  #identify(order: OpenOrder): Identity {
    const identity = identityOf(order, this.context.internals.payment(order.payment_id), this.context);
    this.#orders.push(identity);
    return identity;
  }

  async #look(): Promise<Snapshot> {
    const ofOrders = this.#orders.flatMap(({ ids }) => Object.values(ids));
    const ofRows = [...(this.#latest?.values() ?? [])].flatMap(({ name, key, rows }) =>
      key ? rowsGained(this.#firstSnapshot?.get(name)?.rows ?? rows, rows).map((row) => row[key]) : [],
    );
    const ids = [...new Set([...ofRows, ...ofOrders])].filter((id): id is string => Boolean(id && isDistinctive(id)));
    this.#latest = await this.probe.source.snapshot(ids);
    return this.#latest;
  }

  #requireIgnoredToExist(): void {
    const { tables, channels } = this.probe.source;
    const names = [...(tables?.names ?? []), ...channels];
    const isKnown = (given: string) =>
      names.some((name) =>
        [name, name.replace(/^[^.]+\./, "")].some(
          (each) => given === each || (each.includes(".") && given.startsWith(`${each}.`)),
        ),
      );
    const unknown = this.context.settings.app.ignore?.find((given) => !isKnown(given));
    if (unknown)
      throw badInput(`app.ignore: there is no table or column "${unknown}"; ${spellingHint(unknown, names)}`);
  }
}

/** Whether goods or money have moved since the lesson that didn't move in it. */
function hasLateTotal({ start, paid }: Lesson, now: Snapshot): boolean {
  return [...start.values()].some(({ name, rows, isPartial }) =>
    columnsOf(isPartial ? [] : rows).some((column) => {
      const [first, last, since] = [rows, paid.get(name)?.rows, now.get(name)?.rows].map((each) =>
        sumOf(each ?? [], column),
      );
      return isValuable(column) && first === last && last !== since;
    }),
  );
}
