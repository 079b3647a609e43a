// Reads orders from the database, the mail and the services' calls, by what a lesson has shown a payment to change.

import type { Probed } from "../../../shared/config/app.ts";
import type { StoredPayment } from "../../../shared/payment.ts";
import { hasServices } from "../../app/settings.ts";
import { MAIL } from "../../network/outgoing.ts";
import { effectsOf, isFulfilled, type Reading } from "../../verdict/judge.ts";
import type { Probe, ProbeDependencies } from "../probe.ts";
import { countOf, doubtOf, inWords, isReversal, nameOf, valueIn } from "./effect.ts";
import { type Identity, identityOf } from "./identity.ts";
import { type Footprint, follow } from "./links.ts";
import { type Model, tellsOrdersApart } from "./model.ts";
import { Source } from "./source.ts";

/** More than a search looks back on. */
const REMEMBERED_ORDERS = 10_000;

/** What has to outlast its payment, since the simulator is started over for each scenario. */
interface Known extends Omit<Identity, "told"> {
  isPaid: boolean;
}

function remember<T>(map: Map<string, T>, key: string, value: T): void {
  const [oldest] = map.keys();
  if (oldest !== undefined && map.size >= REMEMBERED_ORDERS && !map.has(key)) map.delete(oldest);
  map.set(key, value);
}

export class LearnedProbe implements Probe {
  readonly name = "app.database";
  readonly source: Source;
  #model: Model | undefined;
  /** The count of disturbances when the lesson ended. After another, its example may be gone, and its id another order's. */
  #learnedAt = 0;
  readonly #known = new Map<string, Known>();
  /** For each payment, the count of disturbances when it was made. Infinity once its work is known to have ended in peace. */
  readonly #madeAt = new Map<string, number>();
  #openedAt = 0;

  constructor(private readonly dependencies: ProbeDependencies) {
    const { environment, settings } = dependencies;
    const channels = [MAIL, ...(settings.app.services ?? []).map(({ host }) => host)];
    this.source = new Source(environment.database, environment.outgoing, channels);
  }

  get model(): Model | undefined {
    return this.#model;
  }

  get canSee(): boolean {
    return this.#model !== undefined && tellsOrdersApart(this.#model);
  }

  adopt(model: Model): void {
    this.#model = model;
    this.#learnedAt = this.dependencies.disturbances();
    this.#known.clear();
  }

  noteMade(paymentId: string): void {
    remember(this.#madeAt, paymentId, this.dependencies.disturbances());
  }

  /** Payments that it isn't told of are taken to be no older than this moment. */
  noteStartOver(): void {
    this.#openedAt = this.dependencies.disturbances();
  }

  noteCaughtUp(orders: Probed[]): void {
    for (const { payment_id } of orders)
      if (this.#known.get(payment_id)?.isPaid && !this.#wasDisturbed(payment_id))
        remember(this.#madeAt, payment_id, Infinity);
  }

  async read(order: Probed): Promise<Reading> {
    return (await this.readAll([order]))[0] as Reading;
  }

  async readAll(orders: Omit<Probed, "endpoint">[]): Promise<Reading[]> {
    const model = this.#model;
    if (!model) return orders.map(() => ({ counts: {} }));
    const known = orders.map((order) => this.#know(order, model));
    const footprints = await follow(model.links, known, this.source.search);
    await this.#followExample(model, footprints, known);
    return orders.map(({ payment_id }, index) => {
      const { isPaid, price } = known[index] as Known;
      return readingOf(model, footprints[index] as Footprint, price, isPaid && this.#wasDisturbed(payment_id));
    });
  }

  #wasDisturbed(paymentId: string): boolean {
    return (this.#madeAt.get(paymentId) ?? this.#openedAt) < this.dependencies.disturbances();
  }

  #know(order: Omit<Probed, "endpoint">, { links, example }: Model): Known {
    const payment: StoredPayment | undefined = this.dependencies.internals.lookUp(order.payment_id);
    let known = this.#known.get(order.payment_id);
    if (!known) {
      const { ids, price } = identityOf(order, payment, this.dependencies);
      const used = links.flatMap(({ from }) => (from.table ? [] : [[from.column, ids[from.column]]]));
      known = { ids: Object.fromEntries(used), price: price || example.price, isPaid: false };
      // An order that is made ahead may have no payment yet.
      if (order.payment_id) remember(this.#known, order.payment_id, known);
    }
    known.isPaid ||= payment?.status === "succeeded";
    return known;
  }

  /** A worker may move a paid order on, to "packed" say. The example is older, so it has got there first. */
  async #followExample({ links, effects, example }: Model, footprints: Footprint[], known: Known[]): Promise<void> {
    const marks = effects.filter((effect) => effect.kind === "mark");
    const hasNewValue = footprints.some(
      (footprint, index) =>
        known[index]?.isPaid && marks.some((mark) => countOf(mark, footprint.get(mark.table) ?? [], 0) === undefined),
    );
    if (!hasNewValue || this.#learnedAt !== this.dependencies.disturbances()) return;
    const [own] = await follow(links, [example], this.source.search);
    for (const { table, column, paid } of marks)
      if (own?.get(table)?.length) paid?.add(valueIn(column, own.get(table) ?? []));
  }
}

function readingOf(model: Model, footprint: Footprint, price: number, wasDisturbed: boolean): Reading {
  const counts: Record<string, number> = {};
  const evidence: NonNullable<Reading["evidence"]> = {};
  for (const effect of model.effects) {
    const [name, rows] = [nameOf(effect), footprint.get(effect.table) ?? []];
    const count = countOf(effect, rows, price);
    if (count === undefined || (effect.isOptional && count < 2) || (effect.isLoose && wasDisturbed)) continue;
    counts[name] = count;
    const { areNew } = model.links.find(({ table }) => table === effect.table) ?? {};
    evidence[name] = {
      seen: inWords(effect, rows, price, areNew),
      doubt: effect.isDoubtful ? doubtOf(effect) : undefined,
      isOffset: rows.some((row) => isReversal(effect, row)),
    };
  }
  const { table = "", column } = model.state ?? {};
  if (column) return { counts, evidence, state: valueIn(column, footprint.get(table) ?? []) };
  // With no status there is nothing but the effects that a later event could overwrite.
  const state = isFulfilled({ counts }) ? "fulfilled" : effectsOf({ counts }) > 0 ? "partly fulfilled" : "unfulfilled";
  return { counts, evidence, state: tellsOrdersApart(model) ? state : undefined };
}

/** Mail and calls alone can't show what a kill has lost, so they only add to another probe. */
export function learnedProbe(dependencies: ProbeDependencies): LearnedProbe | undefined {
  const { settings, environment } = dependencies;
  return environment.database || (settings.app.probe && hasServices(settings))
    ? new LearnedProbe(dependencies)
    : undefined;
}
