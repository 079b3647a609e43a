// Tells a payment's effects on its own order from bookkeeping, by what harmless events change too. An application with
// a bug may take a harmless event for a payment, so one that has fulfilled its order shows nothing.

import type { Row, TableRows } from "../../database/rows.ts";
import { columnsOf, isTime } from "./cells.ts";
import { countOf, type Effect, type Mark, type Place, pathOf, valueIn } from "./effect.ts";
import { type Change, changesIn, type Turn } from "./find-changes.ts";
import { PAYMENT_ID } from "./identity.ts";
import type { Bystander, Lesson, PaidOrder } from "./lesson.ts";
import { type Footprint, follow, holds, type Link, searchIn } from "./links.ts";
import * as names from "./names.ts";

const { isAboutMail, isAboutPaying, isLog, isOrders, isPayments, isStatus, isTally, isValuable } = names;

export interface OwnEffects {
  effects: Effect[];
  /** The column that says what has become of an order. */
  state: Place | undefined;
  bookkeeping: Place[];
  uneven: Place[];
  /** The bystanders whose events it took for payments. */
  fulfilled: Bystander[];
}

type Seen<Order> = Order & { before: Footprint; after: Footprint };

const turnOf = ({ before, after, price }: Seen<{ price: number }>, table: string): Turn => ({
  before: before.get(table) ?? [],
  after: after.get(table) ?? [],
  price,
});

function hasMade(effect: Effect, order: Seen<Bystander>): boolean {
  const { after, price } = turnOf(order, effect.table);
  return Boolean(countOf(effect, after, price));
}

function hasTouched({ table, column }: Place, order: Seen<Bystander>): boolean {
  const { before, after } = turnOf(order, table);
  return column ? valueIn(column, before) !== valueIn(column, after) : after.length > before.length;
}

/** The column of the gained rows that holds this value of each order. */
const columnHolding = (table: string, examples: Seen<PaidOrder>[], of: (order: PaidOrder) => Row[string]) =>
  columnsOf(examples[0]?.after.get(table) ?? []).find((column) =>
    examples.every((order) => turnOf(order, table).after.some((row) => holds(row[column], of(order) ?? "", undefined))),
  );

/** A note of what the gateway said, such as its method or its own word for paid, which other payments word otherwise. */
function isCopied(effect: Effect, examples: Seen<PaidOrder>[]): boolean {
  if (effect.kind !== "mark") return false;
  return examples.every((order) => {
    const value = valueIn(effect.column, turnOf(order, effect.table).after);
    if (isTime(value)) return !isValuable(effect.column);
    return order.told.has(value) && !/^(?:paid|complete|succe|true$|\d$)/i.test(value);
  });
}

/** Undefined for bookkeeping. */
function standingOf(effect: Effect, examples: Seen<PaidOrder>[], harmless: Seen<Bystander>[]): Effect | undefined {
  const { table, column, isOutside, labels } = effect;
  const ended = harmless.filter(({ got }) => got === "unpaid end");
  const news = [...harmless.filter(({ got }) => got === "news"), ...ended];
  const made = (orders: Seen<Bystander>[]) => orders.some((order) => hasMade(effect, order));
  const touched = (orders: Seen<Bystander>[]) => orders.some((order) => hasTouched(effect, order));
  if (isOutside) {
    // The same call for any news reports to a monitor, where the same mail is a receipt for nothing.
    if (made(news) && !labels?.subject) return undefined;
    return { ...effect, isLoose: true, isDoubtful: made(news), isOptional: made(harmless) && !made(news) };
  }
  if (column && isTally(column) && !isValuable(column) && !isStatus(column)) {
    // On a buyer's row it may be a quota that was bought.
    const isOfRequests = names.isVersion(column) || isOrders(table) || isAboutPaying(table) || isLog(table);
    return effect.kind === "mark" || isOfRequests || touched(harmless) ? undefined : { ...effect, isDoubtful: true };
  }
  if (effect.kind === "mark")
    return made(harmless)
      ? undefined
      : { ...effect, isLoose: isAboutMail(effect.column) || (isLog(table) && !isStatus(effect.column)) };
  const eventColumn = column ? undefined : columnHolding(table, examples, ({ eventId }) => eventId);
  // A log that tells of a pending payment would tell of an expired one too.
  const isGivenEarly = made(news) && ended.length > 0 && !touched(ended);
  if (isGivenEarly && !column && !eventColumn && !isLog(table) && !isAboutPaying(table))
    return { ...effect, isDoubtful: !isValuable(table) };
  if (isValuable(column ?? table)) {
    if (!column && isLog(table) && made(news)) return undefined;
    return { ...effect, isDoubtful: !column && isLog(table) };
  }
  if (touched(news) && !(column && !made(news))) return undefined;
  if (isLog(table) && !column) {
    if (touched(harmless) || eventColumn || isStatus(table)) return undefined;
    return { ...effect, isDoubtful: true, ...(!names.mayBeSold(table) && { isOptional: true, isLoose: true }) };
  }
  const paymentColumn =
    isPayments(table) && !column ? columnHolding(table, examples, ({ ids }) => ids[PAYMENT_ID]) : undefined;
  const isOptional = effect.isOptional || touched(harmless);
  return { ...effect, per: paymentColumn ?? eventColumn, isOptional, isDoubtful: !column && touched(harmless) };
}

/** Those that only a fulfilled order has. */
function coreOf(changes: Effect[], examples: Seen<PaidOrder>[]): Effect[] {
  const firm = changes.filter(
    (each) => !each.isOutside && !each.isOptional && (each.column || !isLog(each.table) || isValuable(each.table)),
  );
  const own = firm.filter((each) => !isPayments(each.table) && !isCopied(each, examples));
  return own.length > 0 ? own : firm;
}

function stateOf(links: Link[], effects: Effect[], examples: Seen<PaidOrder>[]): Place | undefined {
  const ofGainedRows = effects.flatMap(({ table, column }) =>
    column || !isOrders(table)
      ? []
      : columnsOf(examples[0]?.after.get(table) ?? []).map((name) => ({ table, column: name })),
  );
  const rank = (place: Place) =>
    4 * Number(isOrders(place.table)) -
    2 * Number(isPayments(place.table)) -
    Number(/gateway|provider|transaction|ship|fulfil|deliver|\./i.test(place.column ?? "")) -
    links.findIndex(({ table }) => table === place.table) / 100;
  return [...effects.filter(({ kind }) => kind === "mark"), ...ofGainedRows]
    .filter(({ column = "" }) => isStatus(column))
    .sort((a, b) => rank(b) - rank(a))[0];
}

export async function findEffects(
  lesson: Lesson,
  links: Link[],
  isIgnored: (place: Place) => boolean,
): Promise<OwnEffects> {
  async function seen<Order extends PaidOrder | Bystander>(orders: Order[]): Promise<Seen<Order>[]> {
    const [before, after] = [
      await follow(links, orders, searchIn(lesson.made)),
      await follow(links, orders, searchIn(lesson.paid)),
    ];
    return orders.map((order, index) => ({
      ...order,
      before: before[index] ?? new Map(),
      after: after[index] ?? new Map(),
    }));
  }
  const [examples, bystanders] = [await seen(lesson.examples), await seen(lesson.bystanders)];

  const changes = links
    .flatMap(({ table }): Change[] => {
      const shape = lesson.paid.get(table) as TableRows;
      const turns = examples.map((order) => turnOf(order, table));
      const hasOtherRows = [
        ...turns.map(({ before }) => before),
        ...bystanders.map((order) => turnOf(order, table).after),
      ].some((rows) => rows.length > 0);
      return changesIn(shape, turns, Boolean(shape.isOutside) || isLog(table) || hasOtherRows);
    })
    .filter((change) => !isIgnored(change));
  const even = changes.filter((change) => change.kind !== "uneven");
  const core = coreOf(even, examples);
  const fulfilled = bystanders.filter((order) => core.length > 0 && core.every((effect) => hasMade(effect, order)));
  const harmless = bystanders.filter((order) => !fulfilled.includes(order));

  const standings = even.map((change) => standingOf(change, examples, harmless));
  const kept = standings.filter((effect) => effect !== undefined);
  const own = kept.filter((effect) => !isCopied(effect, examples));
  const isFirm = ({ isOptional, isLoose }: Effect) => !isOptional && !isLoose;
  // With nothing better, the gateway's own word in a status shows a payment, and so does a time or a record of it.
  const [statusCopy] = kept.filter((effect): effect is Mark => effect.kind === "mark" && isStatus(effect.column));
  const standIn = own.some(isFirm) ? undefined : (statusCopy ?? kept.find(({ isLoose }) => !isLoose));
  const effects = standIn ? [...own.filter((each) => each !== standIn), { ...standIn, isOptional: false }] : own;
  return {
    effects,
    state: stateOf(links, effects, examples),
    bookkeeping: even.filter((change) => !effects.some((effect) => pathOf(effect) === pathOf(change))),
    uneven: changes.filter(({ kind, table, column = "" }) => kind === "uneven" && !isLog(table) && !isTally(column)),
    fulfilled,
  };
}
