import type { Tree } from "../../shared/paths.ts";

export type Bound = string | number | boolean | Buffer | null;

/** One kind of database. It connects when it is asked, and again after an outage. */
export interface Driver {
  /** What stands in a statement for the value at this place, from 1. */
  placeholder(place: number): string;
  quote(name: string): string;
  /** An expression of any type, as text. */
  asText(expression: string): string;
  /** Gives a `CatalogRow` for each column of each table. */
  catalog: string;
  query(statement: string, values: Bound[]): Promise<Tree[]>;
  /** The same for our own statements. Times and JSON stay as the server wrote them. */
  read(statement: string, values: Bound[]): Promise<Tree[]>;
  /** A condition that holds for every row that is written from now on, where the server keeps track of that. */
  writtenFromNow?(): Promise<string>;
  /** Makes every other connection's write fail, until the function that it gives is called. */
  lock?(): Promise<() => void>;
  /** A count that every commit raises, and that is quick to read. Undefined in the middle of one. */
  commits?(): number | undefined;
  close(): Promise<void>;
}

export const doubleQuoted = (name: string) => `"${name.replaceAll('"', '""')}"`;
