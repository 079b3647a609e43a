import type { Driver } from "./driver.ts";
import type { TableShape } from "./rows.ts";

/** As each driver's `catalog` names them. */
export type CatalogRow = Record<"table_name" | "column_name" | "type_name" | "is_key", string> &
  Partial<Record<"schema_name" | "parent_name" | "has_rowid", string | null>>;

export type ColumnKind = "integer" | "decimal" | "uuid" | "binary" | "text" | "other";

export interface Column {
  kind: ColumnKind;
  /** As a statement has to write it. */
  sql: string;
}

export interface Table extends TableShape {
  sql: string;
  columns: Map<string, Column>;
  /** A number that is higher in every new row, as a statement has to write it. */
  serial: string | undefined;
}

const KINDS: [ColumnKind, RegExp][] = [
  ["integer", /^(?:tiny|small|medium|big)?int(?:eger|\d)?\b/i],
  ["decimal", /^(?:numeric|decimal|real|float|double)/i],
  ["uuid", /^uuid/i],
  ["binary", /^(?:bytea|(?:var)?binary|\w*blob)/i],
  ["text", /^(?:\w*char|\w*text)/i],
];

export function tablesIn(rows: CatalogRow[], { quote }: Driver): Map<string, Table> {
  const tables = new Map<string, Table>();
  const keys = new Map<Table, string[]>();
  for (const { schema_name, table_name, column_name, type_name, is_key, parent_name, has_rowid } of rows) {
    const name = !schema_name || schema_name === "public" ? table_name : `${schema_name}.${table_name}`;
    const table: Table = tables.get(name) ?? {
      name,
      sql: [schema_name || [], table_name].flat().map(quote).join("."),
      columns: new Map(),
      parents: {},
      serial: has_rowid === "1" ? "_rowid_" : undefined,
    };
    tables.set(name, table);
    // SQLite takes any value in a column whose type it doesn't know.
    const known = KINDS.find(([kind, pattern]) => pattern.test(type_name) && !(has_rowid && kind === "uuid"));
    table.columns.set(column_name, { kind: known?.[0] ?? "other", sql: quote(column_name) });
    if (parent_name) table.parents[column_name] = parent_name;
    if (is_key === "1") keys.set(table, [...(keys.get(table) ?? []), column_name]);
  }
  for (const [table, [key = "", second]] of keys) {
    if (second) continue;
    const column = table.columns.get(key);
    table.key = key;
    if (column?.kind === "integer") table.serial ??= column.sql;
  }
  return tables;
}

/** The table's own column, for a name that may lead on into its JSON. */
export const columnAt = ({ columns }: Table, path: string) =>
  columns.get(path) ?? [...columns].find(([name]) => path.startsWith(`${name}.`))?.[1];
