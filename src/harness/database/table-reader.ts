// Reads the application's tables for the learned probe.

import { type Column, columnAt, type Table } from "./catalog.ts";
import type { AppDatabase } from "./database.ts";
import type { Bound, Driver } from "./driver.ts";
import { LargeTable } from "./large-table.ts";
import type { Row, RowSearch, Snapshot, TableRows } from "./rows.ts";

/** A table with more rows than this at the start is not read whole. */
const SMALL_TABLE_ROWS = 1000;
/** Up to here its valuable columns are still summed whole. */
const SUMMED_TABLE_ROWS = 50_000;
const VALUES_AT_ONCE = 500;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A server refuses a value that can't be of the column's type, and MySQL takes it for 0. */
function fitting({ kind }: Column, values: string[]): Bound[] {
  if (kind === "integer") return values.filter((value) => /^-?\d{1,19}$/.test(value));
  if (kind === "uuid") return values.filter((value) => UUID.test(value));
  if (kind !== "binary") return values;
  return values.map((value) => (UUID.test(value) ? Buffer.from(value.replaceAll("-", ""), "hex") : Buffer.from(value)));
}

/** Adds the values to `bound`. */
function isAmong(driver: Driver, column: Column, values: string[], bound: Bound[]): string {
  const places = fitting(column, values).map((value) => driver.placeholder(bound.push(value)));
  const cell = column.kind === "other" || column.kind === "decimal" ? driver.asText(column.sql) : column.sql;
  return places.length > 0 ? `${cell} IN (${places})` : "1 = 0";
}

export class TableReader {
  #tables = new Map<string, Table>();
  /** Undefined for a small one. */
  readonly #large = new Map<string, LargeTable | undefined>();

  readonly #summed = new Set<string>();

  constructor(
    private readonly database: AppDatabase,
    private readonly isValuable: (column: string) => boolean,
  ) {}

  has(table: string): boolean {
    return this.#tables.has(table);
  }

  /** Every `table` and `table.column`. */
  get names(): string[] {
    return [...this.#tables.values()].flatMap(({ name, columns }) => [
      name,
      ...[...columns.keys()].map((column) => `${name}.${column}`),
    ]);
  }

  /** `ids` find the rows of a large table that has no other way to tell the new ones. */
  async snapshot(ids: string[]): Promise<Snapshot> {
    this.#tables = await this.database.tables();
    const all = await Promise.all([...this.#tables.values()].map((table) => this.#rowsOf(table, ids)));
    return new Map(all.map((table) => [table.name, table]));
  }

  async findChangedRows(): Promise<void> {
    await Promise.all([...this.#large.values()].map((table) => table?.findChangedRows()));
  }

  /** It may give more rows than match. */
  async search({ table: name, column: path, values, isWithin, areNew }: RowSearch): Promise<Row[]> {
    const table = this.#tables.get(name);
    const column = table && columnAt(table, path);
    if (!table || !column) return [];
    if (!values) return this.database.read(`SELECT ${column.sql} FROM ${table.sql}`);
    const driver = await this.database.driver();
    const from = `SELECT * FROM ${table.sql} WHERE ${(areNew && this.#large.get(name)?.isNew) || "1 = 1"}`;
    if (isWithin || !table.columns.has(path)) {
      if (values.length > 1) return this.database.read(from);
      // JSON may escape any other character.
      const pattern = `%${values[0]?.replace(/[^a-z\d-]+/gi, "%")}%`;
      return this.database.read(`${from} AND ${driver.asText(column.sql)} LIKE ${driver.placeholder(1)}`, [pattern]);
    }
    const found: Row[][] = [];
    for (let start = 0; start < values.length; start += VALUES_AT_ONCE) {
      const bound: Bound[] = [];
      const condition = isAmong(driver, column, values.slice(start, start + VALUES_AT_ONCE), bound);
      found.push(await this.database.read(`${from} AND ${condition}`, bound));
    }
    return found.flat();
  }

  /** Of a large table, only the new rows. */
  async count(name: string): Promise<number> {
    const from = `${this.#tables.get(name)?.sql} WHERE ${this.#large.get(name)?.isNew ?? "1 = 1"}`;
    return Number((await this.database.read(`SELECT count(*) AS size FROM ${from}`))[0]?.size);
  }

  async sums(name: string): Promise<Row | undefined> {
    const table = this.#tables.get(name);
    const columns = table && this.#summed.has(name) ? this.#valuableIn(table) : [];
    if (columns.length === 0) return undefined;
    const sums = columns.map(([, { sql }], index) => `coalesce(sum(${sql} * 1.0), 0) AS sum${index}`);
    const [row] = await this.database.read(`SELECT ${sums} FROM ${table?.sql}`);
    return Object.fromEntries(columns.map(([column], index) => [column, row?.[`sum${index}`]]));
  }

  #valuableIn({ columns }: Table): [string, Column][] {
    return [...columns].filter(([name, { kind }]) => ["integer", "decimal"].includes(kind) && this.isValuable(name));
  }

  async #hasMoreThan(rows: number, { sql }: Table): Promise<boolean> {
    return (await this.database.read(`SELECT 1 FROM ${sql} LIMIT 1 OFFSET ${rows}`)).length > 0;
  }

  async #rowsOf(table: Table, ids: string[]): Promise<TableRows> {
    const { name, key, parents, sql, columns } = table;
    if (!this.#large.has(name)) {
      const isLarge = await this.#hasMoreThan(SMALL_TABLE_ROWS, table);
      this.#large.set(name, isLarge ? await LargeTable.watch(table, this.database) : undefined);
      if (isLarge && !(await this.#hasMoreThan(SUMMED_TABLE_ROWS, table))) this.#summed.add(name);
    }
    const large = this.#large.get(name);
    if (!large) {
      const rows = await this.database.read(`SELECT * FROM ${sql}`);
      return { name, key, parents, rows, size: rows.length };
    }
    const [driver, bound] = [await this.database.driver(), [] as Bound[]];
    const namesAnId = () =>
      [...columns.values()]
        .filter(({ kind }) => ["uuid", "binary", "text"].includes(kind))
        .map((column) => isAmong(driver, column, ids.slice(0, VALUES_AT_ONCE), bound))
        .join(" OR ");
    const rows = await this.database.read(
      `SELECT * FROM ${sql} WHERE ${large.isTouched ?? (namesAnId() || "1 = 0")}`,
      bound,
    );
    const [size, sums] = [large.isNew ? await this.count(name) : undefined, await this.sums(name)];
    const unsummed = sums ? undefined : this.#valuableIn(table).map(([column]) => column);
    return { name, key, parents, rows, isPartial: true, size, sums, unsummed };
  }
}
