// The application's tables, with its mail and its calls to each service as one more table each.

import type { AppDatabase } from "../../database/database.ts";
import type { Row, RowSearch, Snapshot } from "../../database/rows.ts";
import { TableReader } from "../../database/table-reader.ts";
import type { Outgoing } from "../../network/outgoing.ts";
import { labelled } from "./effect.ts";
import { isId, isValuable } from "./names.ts";
import { type Measure, measureOf } from "./total.ts";

export class Source {
  readonly tables: TableReader | undefined;

  constructor(
    database: AppDatabase | undefined,
    private readonly outgoing: Outgoing,
    readonly channels: string[],
  ) {
    this.tables = database && new TableReader(database, (column) => isValuable(column) && !isId(column));
  }

  /** `ids` are those of the orders so far. */
  async snapshot(ids: string[]): Promise<Snapshot> {
    const snapshot: Snapshot = (await this.tables?.snapshot(ids)) ?? new Map();
    for (const name of this.channels.filter((each) => !snapshot.has(each) || this.#sentTo(each).length > 0)) {
      const rows = this.#sentTo(name);
      snapshot.set(name, { name, parents: {}, isOutside: true, rows, size: rows.length });
    }
    return snapshot;
  }

  readonly search = async (search: RowSearch): Promise<Row[]> => {
    const sent = this.#sentTo(search.table);
    return sent.length > 0 ? sent : ((await this.tables?.search(search)) ?? []);
  };

  async measure(total: Measure): Promise<number> {
    const { table, column, among } = total;
    if (total.isOutside) return labelled(total, this.#sentTo(table)).length;
    const sum = column && !among ? (await this.tables?.sums(table))?.[column] : undefined;
    if (sum !== undefined) return Number(sum);
    return column
      ? measureOf(total, await this.search({ table, column, ...among }))
      : ((await this.tables?.count(table)) ?? 0);
  }

  #sentTo(channel: string): Row[] {
    if (!this.channels.includes(channel)) return [];
    return this.outgoing.messages.flatMap((message) => (message.channel === channel ? [message.fields] : []));
  }
}
