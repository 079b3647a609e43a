// Finds the totals that every payment changes alike.

import type { Row, Snapshot, TableRows } from "../../database/rows.ts";
import { columnsOf, isTime, rowsGained, sumOf } from "./cells.ts";
import type { Place } from "./effect.ts";
import { sortsIn } from "./find-changes.ts";
import type { Bystander, Lesson } from "./lesson.ts";
import { follow, holds, type Link, searchIn } from "./links.ts";
import { isId, isLog, isPayments, isStatus, isTally, isValuable } from "./names.ts";
import { hasMoved, type Measure, measureIn, type Total } from "./total.ts";
import { changesFor, fits, unitOf } from "./unit.ts";

export interface SharedEffects {
  totals: Total[];
  bookkeeping: Place[];
  uneven: Place[];
}

/** The columns of a large table whose sums differ between these two, such as a catalogue's stock. */
export const movedSums = (table: string, before: Snapshot, after: Snapshot): Measure[] =>
  Object.keys(after.get(table)?.sums ?? {})
    .map((column) => ({ table, column }))
    .filter((measure) => hasMoved(measureIn(measure, before), measureIn(measure, after)));

/** `shared` are the table's rows that belong to no order: before the orders, before their payment, and after two rounds. */
function placesIn(table: TableRows, shared: Row[][], lesson: Lesson): Measure[] {
  const [, made = [], one = [], two = []] = shared;
  const { name, key, isOutside, isPartial } = table;
  const changed = [rowsGained(made, one), rowsGained(one, two)];
  if (isOutside) return sortsIn(changed).map((labels) => ({ table: name, labels, isOutside }));
  const isCounted = one.length !== made.length && two.length !== one.length;
  // A row of a pool, such as a licence, only passes from nobody to an order.
  if (isCounted) return table.size === lesson.made.get(name)?.size ? [] : [{ table: name }];
  const keys = [...new Set(changed.flat().flatMap((row) => (key && row[key]) || []))];
  return columnsOf(changed.flat()).flatMap((column) => {
    const isAmount = !isId(column) && !isStatus(column) && hasMoved(sumOf(one, column), sumOf(two, column));
    if (!isAmount) return [];
    const whole = { table: name, column, isDays: changed.flat().some((row) => isTime(row[column])) };
    const isWholeStill = !isPartial && !hasMoved(measureIn(whole, lesson.start), measureIn(whole, lesson.made));
    return [isWholeStill || !key ? whole : { ...whole, among: { column: key, values: keys } }];
  });
}

export async function findTotals(
  lesson: Lesson,
  links: Link[],
  fulfilled: Bystander[],
  isIgnored: (place: Place) => boolean,
): Promise<SharedEffects> {
  const { start, made, plain, rounds, examples, bystanders } = lesson;
  const found: SharedEffects = { totals: [], bookkeeping: [], uneven: [] };
  const snapshots = [start, made, ...Object.values(rounds).map(({ after }) => after)];
  const owned = new Set<Row>();
  for (const snapshot of snapshots)
    for (const footprint of await follow(links, lesson.orders, searchIn(snapshot)))
      for (const row of [...footprint.values()].flat()) owned.add(row);

  function judge(place: Measure, table: TableRows): Total | "bookkeeping" | "uneven" {
    const values = snapshots.map((snapshot) => measureIn(place, snapshot));
    const [one, , harmless, foreign] = Object.values(rounds).map(({ prices }, index) => ({
      prices,
      change: (values[index + 2] ?? 0) - (values[index + 1] ?? 0),
    }));
    const isWorth = isValuable(place.column ?? place.table);
    const holdsEvent = examples.every(({ eventId }) =>
      table.rows.some((row) => Object.values(row).some((cell) => holds(cell, eventId, ""))),
    );
    const looksLikeLog = place.column ? isTally(place.column) || isLog(table.name) : isLog(table.name) || holdsEvent;
    // What making an order changes too may be a hold, which is looked for apart.
    if ((looksLikeLog && !isWorth) || hasMoved(values[0] ?? 0, values[1] ?? 0)) return "bookkeeping";
    const samples = plain.map(({ prices, after }, index) => ({
      prices,
      change: measureIn(place, after) - measureIn(place, plain[index - 1]?.after ?? made),
    }));
    const unit = unitOf(samples, place.isDays);
    if (!unit || !one || !harmless || !foreign) return "uneven";
    const [single = 1] = changesFor(unit, one.prices);
    const extra = harmless.change / single - harmless.prices.length;
    const isTouched =
      !fits(unit, harmless) && (extra < 0 || extra > fulfilled.filter(({ got }) => got !== "foreign").length + 0.01);
    const mayBeLog = !isWorth || (!place.column && isLog(table.name));
    if (isTouched && mayBeLog && !place.labels?.subject) return "bookkeeping";
    const takesForeign = bystanders.some(({ got }) => got === "foreign") && !fits(unit, foreign);
    return {
      ...place,
      unit,
      takesForeign,
      isDoubtful: mayBeLog && !place.column && (!place.isOutside || isTouched) && !isPayments(table.name),
    };
  }

  for (const table of rounds.two.after.values()) {
    const shared = snapshots.map((snapshot) => snapshot.get(table.name)?.rows.filter((row) => !owned.has(row)) ?? []);
    const isLinked = links.some((link) => link.table === table.name);
    const summed = isLinked ? [] : movedSums(table.name, made, rounds.two.after);
    const others = placesIn(table, shared, lesson).filter(({ column }) => !summed.some((sum) => sum.column === column));
    for (const place of [...summed, ...others].filter((each) => !isIgnored(each))) {
      const total = judge(place, table);
      if (typeof total === "string") found[total].push(place);
      else found.totals.push(total);
    }
  }
  return found;
}
