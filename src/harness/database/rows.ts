// Rows as the learned probe sees them: the same from every kind of database.

import { parsedOrUndefined } from "../../shared/json.ts";
import { isTree, type Tree } from "../../shared/paths.ts";

/** Every value is text. A JSON column also gives `column.key` for each of its values, and `column.list.length`. */
export type Row = Record<string, string | null | undefined>;

export interface TableShape {
  name: string;
  /** Its primary key, if that is one column. */
  key?: string;
  /** The table that each foreign key refers to. */
  parents: Record<string, string>;
  /** Mail and calls, which no transaction holds. */
  isOutside?: boolean;
}

export interface TableRows extends TableShape {
  rows: Row[];
  /** Set when the table is too large to read, and these are only the rows that the run has touched. */
  isPartial?: boolean;
  /** Of a partial table that isn't too large for that: what its valuable columns add up to, over all its rows. */
  sums?: Row;
  /** Of one that is too large for that: those columns. */
  unsummed?: string[];
  /** What `count` would say. Undefined where that would take a scan of a large table. */
  size: number | undefined;
}

export type Snapshot = Map<string, TableRows>;

export interface RowSearch {
  table: string;
  column: string;
  /** Without them, every row is wanted, but only for its `column`. */
  values?: string[];
  /** Whether a value may be only a part of the cell. */
  isWithin?: boolean;
  /** Whether only rows that were added during the run can match. */
  areNew?: boolean;
}

const UUID_BYTES = 16;
const JSON_DEPTH = 5;

export const isJson = (cell: string | null | undefined) => /^[[{]/.test(cell ?? "");

export function cellOf(value: unknown): string | null {
  if (value === null || value === undefined) return null;
  if (!Buffer.isBuffer(value)) return isTree(value) ? JSON.stringify(value) : String(value);
  return value.length === UUID_BYTES
    ? value.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-")
    : value.toString();
}

function addInner(row: Row, path: string, value: unknown, depth: number): void {
  if (Array.isArray(value)) row[`${path}.length`] = String(value.length);
  else if (!isTree(value)) row[path] = cellOf(value);
  else if (depth < JSON_DEPTH)
    for (const [key, inner] of Object.entries(value)) addInner(row, `${path}.${key}`, inner, depth + 1);
}

export function rowOf(values: Tree): Row {
  const row: Row = {};
  for (const [name, value] of Object.entries(values)) {
    const cell = cellOf(value);
    row[name] = cell;
    const tree = cell && isJson(cell) && parsedOrUndefined(cell);
    if (tree) addInner(row, name, tree, 0);
  }
  return row;
}
