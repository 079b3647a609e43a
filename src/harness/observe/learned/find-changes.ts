// Every change that the paid orders have in common in one table, whether it is an effect or bookkeeping.

import { isJson, type Row, type TableShape } from "../../database/rows.ts";
import { amountOf, columnsOf, isConstant, isLive, isTime, sumOf, wordingOf } from "./cells.ts";
import { type Effect, EMPTY, isReversal, labelled, type Place, type Tally, valueIn } from "./effect.ts";
import { isId, isKind, isLog, isPayments, isStatus, isValuable } from "./names.ts";
import { unitOf } from "./unit.ts";

/** One order's rows in the table, before and after its event. */
export interface Turn {
  before: Row[];
  after: Row[];
  price: number;
}

/** A place alone stands for a change that differs from order to order. */
export type Change = Effect | (Place & { kind: "uneven" });

function tallyOf(place: Place, turns: Turn[], measure: (rows: Row[]) => number, isDays?: boolean): Tally | undefined {
  const befores = turns.map(({ before }) => measure(before));
  const samples = turns.map(({ before, after, price }) => ({
    change: measure(after) - measure(before),
    prices: [price],
  }));
  const unit = isConstant(befores) && unitOf(samples, isDays);
  return unit ? { kind: "tally", ...place, before: befores[0] ?? 0, unit, isDays } : undefined;
}

/** The sorts of row that every one of these has alike. A column that varies, such as a buyer's name, tells no sorts apart. */
export function sortsIn(rowsOfEach: Row[][]): Record<string, string>[] {
  const wordings = (rows: Row[], column: string) =>
    [...new Set(rows.map((row) => wordingOf(row[column])))].sort().join("\n");
  const columns = columnsOf(rowsOfEach.flat()).filter(
    (column) => isKind(column) && isConstant(rowsOfEach.map((rows) => wordings(rows, column))),
  );
  const sorts = (rowsOfEach[0] ?? []).map((row) =>
    Object.fromEntries(columns.map((name) => [name, wordingOf(row[name])])),
  );
  return [...new Map(sorts.map((labels) => [JSON.stringify(labels), labels])).values()];
}

/** Undefined where a payment's own rows would be taken for reversals. */
function signsIn(table: string, rows: Row[]): Place["signs"] {
  const signs = columnsOf(rows).flatMap((column) => {
    const all = rows.map((row) => Math.sign(amountOf(row[column])));
    return isConstant(all) && all[0] && !isId(column) && !/balance|after/i.test(column) ? [[column, all[0]]] : [];
  });
  return rows.some((row) => isReversal({ table, signs: {} }, row)) ? undefined : Object.fromEntries(signs);
}

function gainedRows({ name: table, isOutside }: TableShape, turns: Turn[], isMixed: boolean): Change[] {
  const sorts = isMixed ? sortsIn(turns.map(({ after }) => after)) : [undefined];
  const isLiveOnly = !isOutside && !isLog(table) && turns.every(({ after }) => after.every(isLive));
  return sorts.flatMap((labels): Change[] => {
    const own = turns.flatMap(({ after }) => labelled({ table, labels }, after));
    const place = { table, labels, isOutside, isLiveOnly, signs: isOutside ? undefined : signsIn(table, own) };
    const size = (rows: Row[]) => labelled(place, rows).length;
    if (turns.every(({ before, after }) => size(after) <= size(before))) return [];
    return [tallyOf(place, turns, size) ?? { kind: "uneven", ...place }];
  });
}

/** A second payment may add to the row that the first one made, and make no other. */
function sumsInGainedRows({ name: table }: TableShape, turns: Turn[]): Tally[] {
  if (isLog(table) || isPayments(table) || turns.some(({ before }) => before.length > 0)) return [];
  const rows = turns.flatMap(({ after }) => after);
  return columnsOf(rows).flatMap((column) => {
    const isDays = rows.some((row) => isTime(row[column]));
    const isAmount = isDays || isValuable(column) || /^(?:n|times|amount)$|count|total/i.test(column);
    const tally = isAmount && !isId(column) && tallyOf({ table, column }, turns, (own) => sumOf(own, column), isDays);
    return tally ? [{ ...tally, isOptional: true }] : [];
  });
}

function changedColumn(table: string, column: string, turns: Turn[]): Change[] {
  const befores = turns.map(({ before }) => valueIn(column, before));
  const afters = turns.map(({ after }) => valueIn(column, after));
  const cells = turns.flatMap(({ after }) => after.map((row) => row[column]));
  if (afters.every((value, index) => value === befores[index]) || cells.some(isJson)) return [];
  const [place, isDays] = [{ table, column }, cells.some(isTime)];
  const isAmount = !isStatus(column) && !isId(column);
  const tally = isAmount && tallyOf(place, turns, (rows) => sumOf(rows, column), isDays);
  if (tally) return [tally];
  const before = isConstant(befores) ? befores[0] : undefined;
  const hasAllChanged = afters.every((value, index) => value !== befores[index]);
  if (hasAllChanged && !isDays && isConstant(afters))
    return [{ kind: "mark", ...place, before, paid: new Set(afters) }];
  if (hasAllChanged && before === EMPTY) return [{ kind: "mark", ...place, before, paid: undefined }];
  return isDays ? [] : [{ kind: "uneven", ...place }];
}

/** `isMixed` says that the table has rows of other sorts too, which have to be told from a payment's. */
export function changesIn(table: TableShape, turns: Turn[], isMixed: boolean): Change[] {
  if (turns.some(({ before, after }) => after.length > before.length))
    return [...gainedRows(table, turns, isMixed), ...(table.isOutside ? [] : sumsInGainedRows(table, turns))];
  // A basket that is emptied holds no money.
  if (turns.some(({ before, after }) => after.length < before.length)) return [];
  const columns = columnsOf(turns.flatMap(({ before, after }) => [...before, ...after]));
  return columns.flatMap((column) => changedColumn(table.name, column, turns));
}
