// A subscriber's rows in the application's database: those that name them, and those that belong to such a row.

import type { Table } from "../../database/catalog.ts";
import type { AppDatabase } from "../../database/database.ts";
import type { Row } from "../../database/rows.ts";
import { TableReader } from "../../database/table-reader.ts";
import { isId, isLog, isValuable, thingOf } from "../../observe/learned/names.ts";
import type { Counts } from "../../verdict/access.ts";

/** From a user to their team, and to the team's credits. */
const DEPTH = 2;
/** A number above this is a time. */
const LARGEST_COUNT = 1e9;
const IS_TIME = /(?:_at|At|_on|time|date)$/;

/** By table, and then by the row's own text, so that none is there twice. */
export type OwnRows = Map<string, Map<string, Row>>;

interface Owner {
  /** By `table.column`, or by nothing for the names that may be in any column. */
  wanted: Map<string, Set<string>>;
  rows: OwnRows;
}

/** The table that a column refers to, by its foreign key or else by its name. */
const parentOf = (table: Table, column: string, all: Table[]) =>
  all.find(({ name }) => name === table.parents[column]) ??
  (isId(column) ? all.find((other) => other !== table && thingOf(other.name) === thingOf(column)) : undefined);

export class SubscriberRows {
  readonly #reader: TableReader;
  #tables: Table[] | undefined;

  constructor(
    private readonly database: AppDatabase,
    private readonly ignored: string[],
  ) {
    this.#reader = new TableReader(database, () => false);
  }

  /** For each list of names, such as an email and a customer's id. */
  async of(namesOfEach: string[][]): Promise<OwnRows[]> {
    if (!this.#tables) await this.#reader.snapshot([]);
    this.#tables ??= [...(await this.database.tables()).values()].filter(
      ({ name }) => !isLog(name) && !this.ignored.includes(name),
    );
    const tables = this.#tables;
    const owners = namesOfEach.map((names): Owner => ({ wanted: new Map([["", new Set(names)]]), rows: new Map() }));
    for (let depth = 0; depth <= DEPTH; depth++) {
      const asked = owners.map((owner) => ({ owner, wanted: owner.wanted }));
      for (const owner of owners) owner.wanted = new Map();
      for (const table of tables)
        for (const [column, { kind }] of table.columns) {
          const key = depth > 0 ? `${table.name}.${column}` : kind === "text" || kind === "other" ? "" : undefined;
          const byValue = new Map<string, Owner[]>();
          for (const { owner, wanted } of key === undefined ? [] : asked)
            for (const value of wanted.get(key ?? "") ?? []) byValue.set(value, [...(byValue.get(value) ?? []), owner]);
          if (byValue.size === 0) continue;
          for (const row of await this.#reader.search({ table: table.name, column, values: [...byValue.keys()] }))
            for (const owner of byValue.get(row[column] ?? "") ?? []) this.#add(owner, table, row, depth === 0);
        }
    }
    return owners.map(({ rows }) => rows);
  }

  /** A row that names the subscriber also leads to its parents, but not to one that every subscriber shares. */
  #add({ rows, wanted }: Owner, table: Table, row: Row, isNamed: boolean): void {
    const tables = this.#tables ?? [];
    const want = (key: string, value: Row[string]) =>
      value && wanted.set(key, (wanted.get(key) ?? new Set()).add(value));
    rows.set(table.name, (rows.get(table.name) ?? new Map()).set(JSON.stringify(row), row));
    for (const other of tables)
      for (const column of other.columns.keys()) {
        const parent = parentOf(other, column, tables);
        if (parent === table && table.key) want(`${other.name}.${column}`, row[table.key]);
        if (other === table && isNamed && parent?.key && !/plan|price|product|tier|role/i.test(parent.name))
          want(`${parent.name}.${parent.key}`, row[column]);
      }
  }

  /** What might be given for a period: rows of a table, and sums of a column, whose name speaks of goods. */
  countsIn(rows: OwnRows): Counts {
    const counts: Counts = {};
    for (const { name, columns } of this.#tables ?? []) {
      const own = [...(rows.get(name)?.values() ?? [])];
      if (isValuable(name)) counts[`the number of rows in ${name}`] = own.length;
      for (const [column, { kind }] of columns) {
        if (
          !["integer", "decimal"].includes(kind) ||
          !isValuable(column) ||
          isId(column) ||
          this.ignored.includes(`${name}.${column}`)
        )
          continue;
        const total = own.reduce((sum, row) => sum + Number(row[column] ?? 0), 0);
        if (Math.abs(total) < LARGEST_COUNT) counts[`${name}.${column}`] = total;
      }
    }
    return counts;
  }
}

/** Differs when anything but a time of change does. */
export const fingerprintOf = (rows: OwnRows) =>
  [...rows.values()]
    .flatMap((table) => [...table.values()])
    .map((row) =>
      JSON.stringify(
        Object.entries(row).filter(([column]) => !(IS_TIME.test(column) && /updat|sync|modif/i.test(column))),
      ),
    )
    .sort()
    .join();
