// A table that is too large to read again and again. Only the rows that the run has touched are read.

import type { Table } from "./catalog.ts";
import type { AppDatabase } from "./database.ts";

const RANGES = 500n;

/** One of the ranges of its serial, with what its rows summed to. */
interface Range {
  condition: string;
  sums: string;
}

export class LargeTable {
  /** Holds for the rows that were added during the run. Undefined without a serial. */
  isNew: string | undefined;
  /** Holds for the rows that the server knows to be written, and for those of the ranges that have changed. */
  readonly #touched: string[] = [];
  #ranges: Range[] = [];

  private constructor(
    private readonly table: Table,
    private readonly database: AppDatabase,
  ) {}

  static async watch(table: Table, database: AppDatabase): Promise<LargeTable> {
    const watched = new LargeTable(table, database);
    const written = await (await database.driver()).writtenFromNow?.();
    if (written) watched.#touched.push(written);
    const { serial, sql } = table;
    if (!serial) return watched;
    const [ends] = await database.read(
      `SELECT (SELECT min(${serial}) FROM ${sql}) AS lowest, (SELECT max(${serial}) FROM ${sql}) AS highest`,
    );
    const [lowest, highest] = [BigInt(ends?.lowest ?? 0), BigInt(ends?.highest ?? 0)];
    // With one bound, PostgreSQL scans a table that it hasn't analysed yet.
    watched.isNew = `${serial} BETWEEN ${highest + 1n} AND (SELECT max(${serial}) FROM ${sql})`;
    if (written) return watched;
    watched.#touched.push(watched.isNew);
    const step = (highest - lowest) / RANGES + 1n;
    for (let from = lowest; from <= highest; from += step) {
      const condition = `${serial} BETWEEN ${from} AND ${from + step > highest ? highest : from + step - 1n}`;
      watched.#ranges.push({ condition, sums: await watched.#sumsOf(condition) });
    }
    return watched;
  }

  /** Undefined where nothing but a row's own values could tell. */
  get isTouched(): string | undefined {
    return this.#touched.length > 0 ? this.#touched.join(" OR ") : undefined;
  }

  /** Finds the old rows that have changed so far, such as a product's, and watches those from now on. It scans once. */
  async findChangedRows(): Promise<void> {
    for (const { condition, sums } of this.#ranges.splice(0))
      if ((await this.#sumsOf(condition)) !== sums) this.#touched.push(condition);
  }

  async #sumsOf(condition: string): Promise<string> {
    const sums = [...this.table.columns.values()].map(({ kind, sql }, index) => {
      const isNumber = kind === "integer" || kind === "decimal";
      return `${isNumber ? `sum(${sql} * 1.0)` : `count(${sql})`} AS sum${index}`;
    });
    return JSON.stringify(await this.database.read(`SELECT ${sums} FROM ${this.table.sql} WHERE ${condition}`));
  }
}
