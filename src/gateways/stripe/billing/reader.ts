import type { PaymentRecord } from "../../../shared/payment.ts";
import { unixSeconds } from "../../../shared/time.ts";
import type { Mode } from "../../../shared/vocabulary.ts";
import type { State } from "../../model/command.ts";
import type { StripeDetails } from "../details.ts";
import { noSuch } from "../errors.ts";
import type { StripeOptions } from "../options.ts";
import { configured } from "./configured.ts";
import type { AnyRecord, Kind, RecordOf } from "./records.ts";

/** One that is new has no `id` yet. */
export type Payment = Omit<PaymentRecord, "id" | "details"> & { id?: number; details: StripeDetails };

export interface Among {
  customer?: string;
  lookup?: string;
  after?: string;
}

const PAGE = 100;
const HINTS: Partial<Record<Kind, string>> = {
  price: ". Give the simulator its amount under gateway_options.prices.",
  coupon: ". Give it to the simulator under gateway_options.coupons.",
};

/** What a record is found by, besides its id and its customer. */
export function lookupOf(record: AnyRecord): string | undefined {
  if (record.kind === "customer") return record.email?.toLowerCase();
  if (record.kind === "price") return record.lookup_key ?? undefined;
  if (record.kind === "promotion_code") return record.code.toLowerCase();
  if (record.kind === "invoice") return record.subscription ?? undefined;
  if (record.kind === "invoiceitem") return record.invoice ?? record.customer;
  return undefined;
}

export const customerOf = (record: AnyRecord) => ("customer" in record ? record.customer : null);

/** Reads one mode's objects. It gives the same record for the same id, so a change to one is seen by all that hold it. */
export class Reader {
  protected readonly records = new Map<string, AnyRecord>();
  protected readonly payments = new Map<string, Payment>();
  /** Not stored yet, oldest first. */
  protected readonly fresh: AnyRecord[] = [];
  /** That of the customer whom the work is about. */
  clock: string | undefined;
  now: number;

  constructor(
    readonly state: State,
    readonly options: StripeOptions,
    readonly mode: Mode,
    readonly mainNowMs: number,
  ) {
    this.now = unixSeconds(mainNowMs);
  }

  get ownClock() {
    return this.clock === undefined ? undefined : this.state.ownClock(this.clock);
  }

  /** Users choose these kinds' ids, so the same one may be in both modes. */
  keyOf(kind: Kind, id: string): string {
    const isChosen = kind === "price" || kind === "product" || kind === "coupon";
    return isChosen || configured(this.options, kind)?.has(id) ? `${this.mode}/${kind}/${id}` : id;
  }

  /** A deleted one too. */
  find<K extends Kind>(kind: K, id: string): RecordOf<K> | undefined {
    const key = this.keyOf(kind, id);
    let record = this.records.get(key);
    if (!record) {
      const stored = this.state.object<AnyRecord>(kind, key);
      record = stored?.mode === this.mode ? stored.body : structuredClone(configured(this.options, kind)?.get(id));
      if (record) this.records.set(key, record);
    }
    return record?.kind === kind ? (record as RecordOf<K>) : undefined;
  }

  /** One that a caller has named, in the path or in `param`. The work goes on at the time of its clock. */
  get<K extends Kind>(kind: K, id: string, param?: string): RecordOf<K> {
    const record = this.find(kind, id);
    if (!record || record.deleted) throw noSuch(kind, id, param, HINTS[kind]);
    this.follow(record.clock);
    return record;
  }

  /** One that another record refers to. */
  linked<K extends Kind>(kind: K, id: string): RecordOf<K> {
    return this.find(kind, id) ?? this.get(kind, id);
  }

  follow(clock: string | undefined): void {
    if (clock === undefined || clock === this.clock) return;
    this.clock = clock;
    this.now = unixSeconds(this.state.timeOn(clock) ?? this.mainNowMs);
  }

  /** Newest first, read a page at a time. What it gives is for reading: `get` a record to change it. */
  *all<K extends Kind>(kind: K, { customer, lookup, after }: Among = {}): Generator<RecordOf<K>> {
    const fits = (record: AnyRecord): record is RecordOf<K> =>
      record.kind === kind &&
      !record.deleted &&
      (customer === undefined || customerOf(record) === customer) &&
      (lookup === undefined || lookupOf(record) === lookup);
    const given = configured(this.options, kind);
    const givenIds = [...(given?.keys() ?? [])];
    yield* this.fresh.toReversed().filter(fits);
    let cursor = after === undefined ? undefined : this.keyOf(kind, after);
    for (let isMore = after === undefined || !given?.has(after); isMore; ) {
      const filter = { kind, mode: this.mode, parentId: customer, lookup, after: cursor, limit: PAGE };
      const page = this.state.objects<AnyRecord>(filter);
      yield* page
        .map(({ id, body }) => this.records.get(id) ?? body)
        .filter((each) => !given?.has(each.id))
        .filter(fits);
      [cursor, isMore] = [page.at(-1)?.id, page.length === PAGE];
    }
    const rest = givenIds.slice(givenIds.indexOf(after ?? "") + 1);
    yield* rest.map((id): AnyRecord => this.linked(kind, id)).filter(fits);
  }

  payment(id: string | null): Payment | undefined {
    const payment = id === null ? undefined : (this.payments.get(id) ?? this.state.payment(id));
    if (payment) this.payments.set(payment.publicId, payment);
    return payment;
  }
}

/** Reads no further than it has to. */
export function first<T>(all: Iterable<T>, count: number, fits: (each: T) => boolean = () => true): T[] {
  const found: T[] = [];
  for (const each of all) if (fits(each) && found.push(each) === count) break;
  return found;
}
