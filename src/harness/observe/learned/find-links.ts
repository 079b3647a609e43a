// Finds each table's link to an order, from a few orders that were paid. In a fresh database the third order, the third
// user and the third parcel all have the id 3, so a short value links only where a foreign key or a name agrees.

import type { Row, Snapshot, TableRows } from "../../database/rows.ts";
import { columnsOf, isDistinctive, isTime, rowsGained } from "./cells.ts";
import { ORDER_ID } from "./identity.ts";
import { type Footprint, holds, type Link, valuesAt } from "./links.ts";
import { isId, isLog, thingOf } from "./names.ts";

export interface Snapshots {
  /** Before the orders were made. */
  start: Snapshot;
  /** Before they were paid. */
  made: Snapshot;
  paid: Snapshot;
}

interface Source {
  from: Link["from"];
  /** For each order. */
  values: string[][];
  isDistinctive: boolean;
}

const RANK = {
  orderId: 100,
  related: 90,
  otherId: 80,
  otherValue: 70,
  namedId: 60,
  withinText: 40,
  bareOrderId: 10,
  /** A link that holds before the payment also shows what a forgery or an expiry does. */
  holdsUnpaid: 100,
  /** A log may be pruned, and need not name every order. */
  throughLog: -150,
};

const isOrderId = ({ table, column }: Link["from"]) => table === undefined && column.endsWith(ORDER_ID);

function sourceOf(from: Link["from"], values: string[][]): Source[] {
  const all = values.flat();
  const tellsApart = values.every((own) => own.length > 0) && new Set(all).size === all.length;
  return tellsApart && (isOrderId(from) || !all.some(isTime))
    ? [{ from, values, isDistinctive: all.every(isDistinctive) }]
    : [];
}

const isOwnId = ({ key }: TableRows, column: string) => column === key || /^_?id$/i.test(column);

function refersTo(child: TableRows, column: string, parent: TableRows, parentColumn: string): boolean {
  const declared = child.parents[column];
  if (!isOwnId(parent, parentColumn)) return false;
  return declared ? `.${parent.name}`.endsWith(`.${declared}`) : thingOf(column) === thingOf(parent.name);
}

class Finder {
  readonly links: Link[] = [];
  readonly #sources: Source[];
  readonly #footprints: Footprint[];
  /** The rows of each table that is still to link, without those that were there at the start. */
  readonly #unlinked = new Map<TableRows, Row[]>();
  readonly #options: { link: Link; rank: number; table: TableRows; rows: Row[][] }[] = [];

  constructor(
    orders: { ids: Row }[],
    private readonly snapshots: Snapshots,
  ) {
    this.#footprints = orders.map(() => new Map());
    this.#sources = Object.keys(orders[0]?.ids ?? {}).flatMap((column) =>
      sourceOf(
        { column },
        orders.map(({ ids }) => valuesAt({ column }, ids, new Map())),
      ),
    );
    for (const table of snapshots.paid.values())
      this.#unlinked.set(table, rowsGained(snapshots.start.get(table.name)?.rows, table.rows));
  }

  /** Takes the best link that there is. False when none is left. */
  addOne(): boolean {
    for (const source of this.#sources.splice(0))
      for (const [table, rows] of this.#unlinked)
        for (const column of columnsOf(rows)) this.#consider(source, table, rows, column);
    const isAnchored = this.links.some(({ from }) => isOrderId(from));
    const [best] = this.#options
      .filter(
        ({ table, rank }) => this.#unlinked.has(table) && !(isAnchored && rank % RANK.holdsUnpaid === RANK.bareOrderId),
      )
      .sort((a, b) => b.rank - a.rank);
    if (!best) return false;
    const { link, table, rows } = best;
    this.links.push(link);
    this.#unlinked.delete(table);
    for (const [index, footprint] of this.#footprints.entries()) footprint.set(table.name, rows[index] ?? []);
    for (const column of table.isOutside ? [] : columnsOf(rows.flat())) {
      const from = { table: table.name, column };
      this.#sources.push(
        ...sourceOf(
          from,
          this.#footprints.map((footprint) => valuesAt(from, {}, footprint)),
        ),
      );
    }
    return true;
  }

  #consider(source: Source, table: TableRows, rows: Row[], column: string): void {
    const { from, values } = source;
    const rowsIn = (among: Row[] = [], within?: string) =>
      values.map((own) => among.filter((row) => own.some((value) => holds(row[column], value, within))));
    const isEach = (found: Row[][]) => found.every((own) => own.length > 0);
    const within = isEach(rowsIn(rows)) ? undefined : source.isDistinctive ? "" : this.#thingOf(from);
    const found = rowsIn(rows, within);
    if (!isEach(found) || (within === "" && !source.isDistinctive)) return;
    const [atStart, unpaid] = [this.snapshots.start, this.snapshots.made].map((snapshot) =>
      rowsIn(snapshot.get(table.name)?.rows, within),
    ) as [Row[][], Row[][]];
    // A buyer or a product that was there before may be other orders' too.
    if (atStart.flat().length > 0 && !(isOrderId(from) && source.isDistinctive)) return;
    const isChanged = found.some((own, index) => rowsGained(unpaid[index], own).length > 0);
    const rank = within === undefined ? this.#rankOf(source, table, column, isChanged) : RANK.withinText;
    if (rank === undefined) return;
    const [was, is] = [this.snapshots.start.get(table.name)?.size, table.size];
    // An old row of a large table is first seen when it changes.
    if (table.isPartial && from.table && isOwnId(table, column) && !isEach(unpaid) && is === was) return;
    this.#options.push({
      link: {
        table: table.name,
        column,
        from,
        within,
        areNew: is === undefined || is - (was ?? 0) >= found.flat().length,
      },
      rank: rank + (isEach(unpaid) ? RANK.holdsUnpaid : 0) + (isLog(from.table ?? "") ? RANK.throughLog : 0),
      table,
      rows: found,
    });
  }

  /** What the value is the id of. */
  #thingOf({ table, column }: Link["from"]): string {
    const parent = this.snapshots.paid.get(table ?? "");
    return parent && isOwnId(parent, column) ? thingOf(parent.name) : isId(column) ? thingOf(column) : "";
  }

  #rankOf(source: Source, table: TableRows, column: string, isChanged: boolean): number | undefined {
    const { from } = source;
    const other = this.snapshots.paid.get(from.table ?? "");
    const thing = this.#thingOf({ table: table.name, column });
    const isSameThing = thing !== "" && thing === this.#thingOf(from);
    if (other) {
      const isRelated = refersTo(table, column, other, from.column) || refersTo(other, from.column, table, column);
      return isRelated || isSameThing ? RANK.related : source.isDistinctive ? RANK.otherValue : undefined;
    }
    if (source.isDistinctive) return isOrderId(from) ? RANK.orderId : RANK.otherId;
    if (isSameThing) return RANK.namedId;
    return isOrderId(from) && isChanged && isId(column) && !isLog(table.name) ? RANK.bareOrderId : undefined;
  }
}

/** In the order in which they are to be followed. */
export function findLinks(orders: { ids: Row }[], snapshots: Snapshots): Link[] {
  const finder = new Finder(orders, snapshots);
  while (finder.addOne());
  return finder.links;
}
