// Goods that an order holds from when it is made, and gives back when it ends unpaid.

import type { Snapshot } from "../../database/rows.ts";
import type { Drift, Entry } from "./books.ts";
import { columnsOf, isConstant, rowsGained } from "./cells.ts";
import { figure, NO_ROW, nameOf, type Place, valueIn } from "./effect.ts";
import { movedSums } from "./find-totals.ts";
import type { Lesson } from "./lesson.ts";
import { follow, type Link, searchIn } from "./links.ts";
import { isId, isValuable } from "./names.ts";
import { type Measure, measureIn } from "./total.ts";

export interface Hold extends Measure {
  /** What making an order adds to the total, and what paying for it adds. */
  perOrder: number;
  perPayment: number;
  /** The states in which an order is known to hold its goods, and those in which it has given them back. */
  keeping: string[];
  releasing: string[];
}

export interface Move {
  from: string;
  to: string;
}

/** The valuable columns of old rows that making the lesson's orders changed. */
function changedByOrders({ start, made }: Lesson): Measure[] {
  return [...made.values()].flatMap(({ name, key, rows, isPartial, sums, size }) => {
    if (sums) return size === start.get(name)?.size ? movedSums(name, start, made) : [];
    const before = start.get(name)?.rows ?? [];
    const changed = before.length === rows.length ? rowsGained(before, rows) : [];
    const among = key && isPartial ? { column: key, values: changed.flatMap((row) => row[key] ?? []) } : undefined;
    return columnsOf(changed).flatMap((column) =>
      isValuable(column) && !isId(column) ? [{ table: name, column, among }] : [],
    );
  });
}

export async function findHolds(lesson: Lesson, links: Link[], { table, column = "" }: Place): Promise<Hold[]> {
  const { start, made, paid, rounds, orders, examples, bystanders } = lesson;
  const statesIn = async (snapshot: Snapshot, of: typeof orders) =>
    (await follow(links, of, searchIn(snapshot))).map((footprint) => valueIn(column, footprint.get(table) ?? []));
  const unpaid = (await statesIn(made, orders)).filter((state) => state !== NO_ROW);
  const kept = [...unpaid, ...(await statesIn(paid, examples))];
  const ended = (await statesIn(paid, bystanders)).filter((state) => state !== NO_ROW && !kept.includes(state));
  if (!isConstant(examples.map(({ price }) => price))) return [];

  return changedByOrders(lesson).flatMap((measure) => {
    const change = (before: Snapshot, after: Snapshot) => measureIn(measure, after) - measureIn(measure, before);
    const [perOrder, perPayment] = [change(start, made) / unpaid.length, change(made, rounds.one.after)];
    const released = (perPayment - change(rounds.two.after, rounds.harmless.after)) / perOrder;
    const isEven = Number.isInteger(perOrder) && change(rounds.one.after, rounds.two.after) === 2 * perPayment;
    if (!isEven || !Number.isInteger(released) || released < 0 || released > ended.length) return [];
    const keeping = [...kept, ...(released === 0 ? ended : [])];
    return [
      { ...measure, perOrder, perPayment, keeping, releasing: [NO_ROW, ...(released === ended.length ? ended : [])] },
    ];
  });
}

/** The least and the most that these changes of state and these payments have added to the total. */
function rangeOf(
  { perOrder, perPayment, keeping, releasing }: Hold,
  moves: Move[],
  entries: Entry[],
): [number, number] {
  const heldIn = (state: string) => (keeping.includes(state) ? [1] : releasing.includes(state) ? [0] : [0, 1]);
  const choices = [
    ...moves.map(({ from, to }) =>
      heldIn(to).flatMap((after) => heldIn(from).map((before) => (after - before) * perOrder)),
    ),
    ...entries.filter(({ isForeign }) => !isForeign).map(({ least, most }) => [least * perPayment, most * perPayment]),
  ];
  const sum = (pick: typeof Math.min) => choices.reduce((total, each) => total + pick(...each), 0);
  return [sum(Math.min), sum(Math.max)];
}

export function driftOfHold(hold: Hold, change: number, moves: Move[], entries: Entry[]): Drift[] {
  const [least, most] = rangeOf(hold, moves, entries);
  const excess = change > most ? change - most : Math.min(0, change - least);
  if (excess === 0) return [];
  const what = `${nameOf(hold)} is ${figure(excess)} ${excess > 0 ? "higher" : "lower"} than the orders account for, of which each holds ${figure(hold.perOrder)}.`;
  return [{ what, payments: Math.abs(excess / hold.perOrder), isDebatable: false }];
}
