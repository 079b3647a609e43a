// What a value looks like.

import { DAY_MS } from "../../../shared/time.ts";
import type { Row } from "../../database/rows.ts";
import { isActiveFlag, isEnding, isStatus } from "./names.ts";

type Cell = Row[string];

const NUMBER = /^-?\d+(?:\.\d+)?$/;
/** A time with no zone may be this far from ours, and still be now. */
const ABOUT_NOW_DAYS = 1.5;
/** A number that is further from now, in seconds or milliseconds, is taken for an amount. */
const PLAUSIBLE_DAYS = { before: 2, after: 4000 };

/** Undefined for what isn't a time. */
function daysFromNow(cell: Cell): number | undefined {
  const inDays = (ms: number) => (ms - Date.now()) / DAY_MS;
  const [date] = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?|$)/.exec(cell ?? "") ?? [];
  if (date) return inDays(Date.parse(`${date.replace(" ", "T")}${date.includes(":") ? "Z" : ""}`));
  if (!cell || cell.length < 10 || !NUMBER.test(cell)) return undefined;
  return [1000, 1]
    .map((scale) => inDays(Number(cell) * scale))
    .find((days) => days > -PLAUSIBLE_DAYS.before && days < PLAUSIBLE_DAYS.after);
}

export const isTime = (cell: Cell) => daysFromNow(cell) !== undefined;

/** Zero for what isn't a time. */
export const msUntil = (cell: Cell) => (daysFromNow(cell) ?? 0) * DAY_MS;

/** What it adds to a sum. A time counts the days that are left until then, as of a membership. Text is NaN. */
export function amountOf(cell: Cell): number {
  if (cell === null || cell === undefined) return 0;
  const days = daysFromNow(cell);
  if (days !== undefined) return days > ABOUT_NOW_DAYS ? Math.round(days) : 0;
  return NUMBER.test(cell) ? Number(cell) : Number.NaN;
}

export const sumOf = (rows: Row[], column: string) => rows.reduce((sum, row) => sum + amountOf(row[column]), 0);

/** Whether two things could have it only by being about the same order. */
export const isDistinctive = (value: string) =>
  NUMBER.test(value) ? value.length >= 10 : /^\S{8,200}$/.test(value) && /[\d@]|[a-z][A-Z].*[A-Z]/.test(value);

/** The same for `Receipt for order 17` and `Receipt for order 18`. */
export const wordingOf = (cell: Cell) =>
  (cell ?? "")
    .slice(0, 200)
    .replace(/[^\s/]+/g, (word) => (/^(?!v\d$).*\d/.test(word) || isDistinctive(word) ? "…" : word));

export const isUnset = (cell: Cell) => /^(?:|0|f|false)$/.test(cell ?? "");

/** False for a row that is kept, but marked as deleted or revoked. */
export const isLive = (row: Row) =>
  Object.entries(row).every(([column, cell]) => {
    if (isEnding(column)) return isUnset(cell);
    return isActiveFlag(column) ? !isUnset(cell) : !(isStatus(column) && isEnding(cell ?? ""));
  });

export const columnsOf = (rows: Row[]) => [...new Set(rows.flatMap((row) => Object.keys(row)))];

/** The rows of `after` that `before` doesn't have just so. It needs no key. */
export function rowsGained(before: Row[] | undefined, after: Row[]): Row[] {
  const left = new Map<string, number>();
  for (const text of (before ?? []).map((row) => JSON.stringify(row))) left.set(text, (left.get(text) ?? 0) + 1);
  return after.filter((row) => {
    const text = JSON.stringify(row);
    const count = left.get(text) ?? 0;
    left.set(text, count - 1);
    return count <= 0;
  });
}

export const isConstant = (values: unknown[]) => values.every((value) => value === values[0]);
