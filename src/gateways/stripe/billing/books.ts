import { isDeepStrictEqual } from "node:util";
import { isTree, type Tree } from "../../../shared/paths.ts";
import { SECOND_MS } from "../../../shared/time.ts";
import type { Mode } from "../../../shared/vocabulary.ts";
import { plainIds } from "../../ids.ts";
import type { Command, EventWrite, State, Write } from "../../model/command.ts";
import { expiryOf } from "../../model/expiry.ts";
import { envelopeOf, STRIPE_EVENT_IDS, type StripeEventType } from "../events.ts";
import type { StripeOptions } from "../options.ts";
import { dueAt } from "./due.ts";
import { customerOf, lookupOf, type Payment, Reader } from "./reader.ts";
import { type AnyRecord, type Kind, PREFIXES, type RecordOf, testClockOf } from "./records.ts";
import { viewOf } from "./views/all.ts";

export const newStem = plainIds("").make;

/** What the types of a kind's events begin with, where that isn't its name. */
const EVENT_NAMES: Partial<Record<Kind, string>> = {
  subscription: "customer.subscription",
  discount: "customer.discount",
};

const isMap = (value: unknown): value is Tree => isTree(value) && !Array.isArray(value);

/** Stripe's `previous_attributes`: the old value of all that differs. */
function previousOf(before: Tree, after: Tree): Tree {
  const previous: Tree = {};
  for (const key of Object.keys({ ...before, ...after })) {
    const [was, is] = [before[key], after[key]];
    if (was !== is && !isDeepStrictEqual(was, is))
      previous[key] = isMap(was) && isMap(is) ? previousOf(was, is) : (was ?? null);
  }
  return previous;
}

function subjectOf(record: AnyRecord): string {
  const subscription = "subscription" in record ? record.subscription : null;
  return subscription ?? record.id;
}

/** One command's work. Records are changed in place, and nothing is stored until the engine takes `writes`. */
export class Books extends Reader {
  readonly #changed = new Set<AnyRecord>();
  readonly #changedPayments = new Map<string, Payment>();
  /** Those whose event will tell of all that happens to them meanwhile. */
  readonly #watched = new Set<AnyRecord>();
  readonly #events: EventWrite[] = [];
  readonly #others: Write[] = [];
  readonly #versions = [...new Set([this.options.api_version, ...this.state.versionsIn(this.mode)])];
  /** For trying something out. Its invoices stay drafts, and it makes no events. */
  isPreview = false;

  /** A copy whose changes are thrown away. */
  preview(): Books {
    const copy = new Books(this.state, this.options, this.mode, this.mainNowMs);
    const [records, fresh, payments] = structuredClone([this.records, this.fresh, this.payments] as const);
    for (const [key, record] of records) copy.records.set(key, record);
    for (const [id, payment] of payments) copy.payments.set(id, payment);
    copy.fresh.push(...fresh);
    return Object.assign(copy, { isPreview: true, clock: this.clock, now: this.now });
  }

  /** Makes a record, without an event. What belongs to a customer is on the customer's clock. */
  add<K extends Kind>(
    kind: K,
    fields: Omit<RecordOf<K>, "kind" | "id" | "created" | "metadata"> & Partial<RecordOf<K>>,
  ) {
    const { id = PREFIXES[kind] + newStem(), metadata = {}, ...rest } = fields;
    const clock = kind === "customer" || "customer" in fields ? this.clock : undefined;
    const record = { kind, id, created: this.now, metadata, clock, ...rest } as unknown as RecordOf<K>;
    this.records.set(this.keyOf(kind, id), record);
    this.fresh.push(record);
    return this.save(record);
  }

  save<R extends AnyRecord>(record: R): R {
    this.#changed.add(record);
    return record;
  }

  savePayment(payment: Payment): Payment {
    this.payments.set(payment.publicId, payment);
    this.#changedPayments.set(payment.publicId, payment);
    return payment;
  }

  alsoWrite(write: Write): void {
    this.#others.push(write);
  }

  /** Sends `.created` with the record as `work` leaves it, ahead of the events of that work. */
  announce<R extends AnyRecord>(record: R, work?: () => void): R {
    const place = this.#events.length;
    this.#watching(record, work);
    this.#tellOf(record, "created", place);
    return record;
  }

  /** Sends `.updated` if `work` changes what the record shows. A change inside another is part of that one. */
  change(record: AnyRecord, work: () => void): void {
    if (this.isPreview || this.#watched.has(record)) {
      this.save(record);
      work();
      return;
    }
    const place = this.#events.length;
    const before = this.#inEachVersion((version) => viewOf(this, record, version));
    this.#watching(record, work);
    // One that has ended meanwhile has sent `.deleted`, and that is its last event.
    if (record.kind === "subscription" && record.status === "canceled" && place < this.#events.length) return;
    const data = this.#inEachVersion((version) => {
      const object = viewOf(this, record, version);
      return { object, previous_attributes: previousOf(before.get(version) ?? {}, object) };
    });
    if ([...data.values()].some((each) => Object.keys(each.previous_attributes).length > 0))
      this.#record(this.#typeOf(record, "updated"), data, { objectId: subjectOf(record) }, place);
  }

  /** Sends the event `KIND.what`, and gives its id. */
  emit(record: AnyRecord, what: string): string {
    return this.#tellOf(this.save(record), what, this.#events.length);
  }

  /** Sends an event about something that is no record. */
  tell(
    type: StripeEventType,
    view: (version: string) => Tree,
    about: Pick<EventWrite, "objectId" | "paymentId">,
    place = this.#events.length,
  ): string {
    if (this.isPreview) return "";
    return this.#record(
      type,
      this.#inEachVersion((version) => ({ object: view(version) })),
      about,
      place,
    );
  }

  lastIdOf(type: StripeEventType): string {
    return this.#events.flatMap(({ events }) => events).findLast((event) => event.type === type)?.id ?? "";
  }

  writes(): Write[] {
    const objects = [...this.#changed].map((record): Write => {
      const { kind, id, clock = null } = record;
      const [key, due] = [this.keyOf(kind, id), dueAt(record)];
      const object = {
        id: key,
        kind,
        mode: this.mode,
        parentId: customerOf(record),
        clockId: clock,
        lookup: lookupOf(record),
        body: record,
      };
      if (due === undefined) return { object };
      return { object, timers: { due: due === Infinity ? null : Math.max(due, this.now) * SECOND_MS } };
    });
    // Only a session expires. An invoice's payment lasts as long as the invoice.
    const payments = [...this.#changedPayments.values()].map((payment) => ({
      payment,
      timers:
        payment.details.product === "session" ? expiryOf(payment, "pending", payment.status === "failed") : undefined,
    }));
    return [...objects, ...payments, ...this.#events, ...this.#others];
  }

  #watching(record: AnyRecord, work: (() => void) | undefined): void {
    this.#watched.add(this.save(record));
    work?.();
    this.#watched.delete(record);
  }

  #inEachVersion<T>(make: (version: string) => T): Map<string, T> {
    return new Map(this.#versions.map((version) => [version, make(version)]));
  }

  #typeOf({ kind }: AnyRecord, what: string): StripeEventType {
    return `${EVENT_NAMES[kind] ?? kind}.${what}` as StripeEventType;
  }

  #tellOf(record: AnyRecord, what: string, place: number): string {
    const view = (version: string) => viewOf(this, record, version);
    return this.tell(this.#typeOf(record, what), view, { objectId: this.keyOf(record.kind, subjectOf(record)) }, place);
  }

  #record(
    type: StripeEventType,
    data: Map<string, Tree>,
    about: Pick<EventWrite, "objectId" | "paymentId">,
    place: number,
  ): string {
    const id = STRIPE_EVENT_IDS.make();
    // Under a test clock, an event is dated by the real one. That is our guess.
    const at = testClockOf(this) ? this.mainNowMs : this.now * SECOND_MS;
    const inVersion = (version: string) =>
      envelopeOf({ id, type, version, mode: this.mode, at }, data.get(version) ?? {});
    const event = { id, type, payload: inVersion(this.options.api_version), inVersion };
    this.#events.splice(place, 0, { mode: this.mode, events: [event], clockId: this.clock, ...about });
    return id;
  }
}

export const commandOf =
  <Answer>(options: StripeOptions, mode: Mode, work: (books: Books) => Answer): Command<Answer> =>
  (state, now) => {
    const books = new Books(state, options, mode, now);
    const answer = work(books);
    return { writes: books.writes(), answer };
  };

/** For reading about an object that is named without its mode. */
export const booksFor = (options: StripeOptions, state: State, kind: Kind, id: string) =>
  new Books(state, options, state.object(kind, id)?.mode ?? "test", state.timeOn(null) ?? 0);

export const commandOn =
  <K extends Kind, Answer>(
    options: StripeOptions,
    kind: K,
    id: string,
    work: (books: Books, record: RecordOf<K>) => Answer,
  ): Command<Answer> =>
  (state, now) =>
    commandOf(options, state.object(kind, id)?.mode ?? "test", (books) => work(books, books.get(kind, id)))(state, now);
