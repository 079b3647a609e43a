// A number that all orders share: a stock count, the revenue, one buyer's points.

import type { Row, Snapshot } from "../../database/rows.ts";
import { sumOf } from "./cells.ts";
import { labelled, type Place } from "./effect.ts";
import type { Unit } from "./unit.ts";

/** A column's sum, or without a column a number of rows. */
export interface Measure extends Place {
  /** Set when only these rows count. */
  among?: { column: string; values: string[] };
  isDays?: boolean;
}

/** One that every payment changes alike. */
export interface Total extends Measure {
  unit: Unit;
  /** Whether a payment for an order that isn't the application's own changes it too. */
  takesForeign: boolean;
  isDoubtful?: boolean;
}

export function measureOf(measure: Measure, rows: Row[]): number {
  const { column, among } = measure;
  const counted = labelled(measure, rows).filter((row) => !among || among.values.includes(row[among.column] ?? ""));
  return column ? sumOf(counted, column) : counted.length;
}

export function measureIn(measure: Measure, snapshot: Snapshot): number {
  const { rows = [], size = Number.NaN, sums } = snapshot.get(measure.table) ?? { size: 0 };
  const sum = measure.among ? undefined : sums?.[measure.column ?? ""];
  if (sum !== undefined) return Number(sum);
  return measure.column || measure.labels ? measureOf(measure, rows) : size;
}

export const hasMoved = (before: number, after: number) => Math.abs(after - before) > 1e-9;
