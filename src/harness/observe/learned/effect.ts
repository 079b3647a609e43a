// One change that a payment makes to its own order's rows: how often it has happened, and that in words.

import { counted, excerpt, times } from "../../../shared/text.ts";
import { isJson, type Row } from "../../database/rows.ts";
import { amountOf, isLive, isTime, sumOf, wordingOf } from "./cells.ts";
import { isKind, speaksOfReversal } from "./names.ts";
import { changesFor, timesOf, type Unit } from "./unit.ts";

/** Which rows or which column it is about. */
export interface Place {
  table: string;
  column?: string;
  /** The wording that a row has to have in these columns. */
  labels?: Record<string, string>;
  /** Whether rows that are marked as deleted or revoked are left out. */
  isLiveOnly?: boolean;
  /** The sign that each amount has in a payment's rows. A row with the other sign reverses one. */
  signs?: Record<string, number>;
  isOutside?: boolean;
}

export interface Standing {
  /** A row that a payment which buys nothing may leave too. Only a second one is a fault. */
  isOptional?: boolean;
  /** No transaction holds it, so a kill or an outage may lose it or double it. */
  isLoose?: boolean;
  /** It can't be told from a log. */
  isDoubtful?: boolean;
}

/** Rows are gained, or the column's sum changes. */
export interface Tally extends Place, Standing {
  kind: "tally";
  before: number;
  unit: Unit;
  /** Rows that differ in this column are about different payments or events, and are counted apart. */
  per?: string;
  isDays?: boolean;
}

/** The column gets a value. */
export interface Mark extends Place, Standing {
  kind: "mark";
  column: string;
  /** Undefined where it differs from order to order. */
  before: string | undefined;
  /** Undefined where any value will do. */
  paid: Set<string> | undefined;
}

export type Effect = Tally | Mark;

export const NO_ROW = "(no row)";
export const EMPTY = "(empty)";
const SHOWN = { rows: 3, columns: 6 };
const SECRET = /pass|secret|token|hash|key/i;

export const pathOf = ({ table, column }: Place) => (column ? `${table}.${column}` : table);

export function nameOf(place: Place): string {
  const words = Object.values(place.labels ?? {}).filter(Boolean);
  return words.length > 0 ? `${pathOf(place)} "${excerpt(words.join(" "), 80)}"` : pathOf(place);
}

/** As a ledger's row for a refund is. */
export const isReversal = ({ signs }: Place, row: Row) =>
  signs !== undefined &&
  Object.entries(row).some(
    ([column, cell]) =>
      Math.sign(amountOf(cell)) * (signs[column] ?? 0) < 0 || (isKind(column) && speaksOfReversal(cell ?? "")),
  );

export const labelled = (place: Place, rows: Row[]) =>
  rows.filter(
    (row) =>
      (!place.isLiveOnly || isLive(row)) &&
      !isReversal(place, row) &&
      Object.entries(place.labels ?? {}).every(([column, wording]) => wordingOf(row[column]) === wording),
  );

export const valueIn = (column: string, rows: Row[]) =>
  [...new Set(rows.map((row) => row[column] || EMPTY))].sort().join(", ") || NO_ROW;

export function changeOf(tally: Tally, all: Row[]): number {
  const { column, per, before } = tally;
  const rows = labelled(tally, all);
  if (column) return rows.length > 0 ? sumOf(rows, column) - before : 0;
  const sizes = rows.map((row) => rows.filter((other) => !per || other[per] === row[per]).length);
  return Math.max(0, ...sizes) - before;
}

/** Undefined for a value of the application's own, such as "expired" or "in review", which is left to the state. */
export function countOf(effect: Effect, rows: Row[], price: number): number | undefined {
  if (effect.kind === "tally") return timesOf(effect.unit, changeOf(effect, rows), price);
  const value = valueIn(effect.column, rows);
  if (value === effect.before || value === NO_ROW) return 0;
  if (!effect.paid) return Number(!value.includes(EMPTY));
  return effect.paid.has(value) ? 1 : undefined;
}

export const figure = (value: number) => String(Number(Math.abs(value).toFixed(6)));

/** `goods.on_hand fell by 2`, or `parcels gained 2 rows`. */
export function changeInWords(place: Place & { isDays?: boolean }, change: number): string {
  const name = nameOf(place);
  if (place.isOutside) return `${name} was ${change === 0 ? "never sent" : `sent ${times(change)}`}`;
  if (!place.column) return `${name} ${change < 0 ? "lost" : "gained"} ${counted(Math.abs(change), "row")}`;
  if (change === 0) return `${name} is as it was before`;
  return `${name} ${change < 0 ? "fell" : "rose"} by ${figure(change)}${place.isDays ? " days" : ""}`;
}

/** What follows `changeInWords`, for a change that isn't one payment's. */
export const againstOne = ({ column, isOutside }: Place, one: number, change: number) =>
  `, and ${column ? (one * change > 0 ? "by " : one < 0 ? "falls by " : "rises by ") : ""}${isOutside && one === 1 ? "once" : figure(one)} for a single delivery`;

function rowInWords(row: Row): string {
  const telling = Object.entries(row).filter(
    ([name, cell]) => cell && !isJson(cell) && !isTime(cell) && !SECRET.test(name),
  );
  return `(${telling
    .slice(0, SHOWN.columns)
    .map(([name, cell]) => `${name}: ${excerpt(cell ?? "", 44)}`)
    .join(", ")})`;
}

/** What was seen of it in an order's rows. Those that were there before the run are never shown. */
export function inWords(effect: Effect, rows: Row[], price: number, areNew: boolean | undefined): string {
  const count = countOf(effect, rows, price);
  if (effect.kind === "mark") {
    const value = valueIn(effect.column, rows);
    if (!effect.paid || value === NO_ROW) return `${nameOf(effect)} ${count ? "was" : "wasn't"} set`;
    return `${nameOf(effect)} ${count === 0 ? "is" : "became"} "${excerpt(value, 60)}"`;
  }
  const [change, [one = 1]] = [changeOf(effect, rows), changesFor(effect.unit, [price])];
  if (!count && effect.isLiveOnly && !rows.every(isLive)) return `${nameOf(effect)} has only a revoked or deleted row`;
  if (!count || count === 1) return changeInWords(effect, change);
  const shown =
    effect.column || effect.isOutside || !areNew ? [] : labelled(effect, rows).slice(-SHOWN.rows).map(rowInWords);
  return `${changeInWords(effect, change)}${againstOne(effect, one, change)}${shown.length > 0 ? `: ${shown.join(" ")}` : ""}`;
}

export const doubtOf = (place: Place) =>
  `${pathOf(place)} may be only a log. If so, add this under app: ignore: [${JSON.stringify(pathOf(place))}]`;
