// The way from an order to its rows.

import type { Row, RowSearch, Snapshot } from "../../database/rows.ts";

export interface Link {
  table: string;
  column: string;
  /** A column of a table that is linked before it. Without a table, one of the order's own ids. */
  from: { table?: string; column: string };
  /** Set when the value is only a part of the cell: to the word that comes before it, where it needs one. */
  within?: string;
  areNew?: boolean;
}

/** An order's rows, by their table. */
export type Footprint = Map<string, Row[]>;

export type Search = (search: RowSearch) => Row[] | Promise<Row[]>;

export const searchIn =
  (snapshot: Snapshot): Search =>
  ({ table }) =>
    snapshot.get(table)?.rows ?? [];

const isWordAt = (text: string, index: number) => /[a-z\d]/i.test(text[index] ?? "");

export function holds(cell: Row[string], value: string, within: string | undefined): boolean {
  if (within === undefined || !cell) return cell === value;
  for (let at = cell.indexOf(value); at >= 0; at = cell.indexOf(value, at + 1)) {
    if (/\d/.test(cell[at - 1] ?? "") || isWordAt(cell, at + value.length)) continue;
    const before = cell.slice(Math.max(0, at - 40), at);
    if (
      within === "" ||
      new RegExp(`${within}[a-z]{0,3}[\\W_]{0,4}(?:(?:id|no|number)[\\W_]{0,6})?$`, "i").test(before)
    )
      return true;
  }
  return false;
}

export const valuesAt = ({ table, column }: Link["from"], ids: Row, footprint: Footprint): string[] => [
  ...new Set((table === undefined ? [ids] : (footprint.get(table) ?? [])).flatMap((row) => row[column] || [])),
];

function finderFor({ column, within }: Link, rows: Row[]): (value: string) => Row[] {
  if (within !== undefined) return (value) => rows.filter((row) => holds(row[column], value, within));
  const byValue = new Map<Row[string], Row[]>();
  for (const row of rows) byValue.get(row[column])?.push(row) ?? byValue.set(row[column], [row]);
  return (value) => byValue.get(value) ?? [];
}

/** One search for each link, however many orders there are. */
export async function follow(links: Link[], orders: { ids: Row }[], search: Search): Promise<Footprint[]> {
  const found = orders.map(({ ids }) => ({ ids, footprint: new Map() as Footprint }));
  for (const link of links) {
    const { table, column, within, areNew, from } = link;
    const values = [...new Set(found.flatMap(({ ids, footprint }) => valuesAt(from, ids, footprint)))];
    const rows =
      values.length > 0 ? await search({ table, column, values, isWithin: within !== undefined, areNew }) : [];
    const find = finderFor(link, rows);
    for (const { ids, footprint } of found)
      footprint.set(table, [...new Set(valuesAt(from, ids, footprint).flatMap(find))]);
  }
  return found.map(({ footprint }) => footprint);
}

/** Only those on the way to these tables. */
export function linksTo(tables: string[], links: Link[]): Link[] {
  const wanted = new Set<string | undefined>(tables);
  for (const { table, from } of links.toReversed()) if (wanted.has(table)) wanted.add(from.table);
  return links.filter(({ table }) => wanted.has(table));
}
