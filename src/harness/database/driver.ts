import type { Tree } from "../../shared/paths.ts";

export type Bound = string | number | boolean | null;

/** One kind of database. It connects when it is asked, and again after an outage. */
export interface Driver {
  /** What stands in a statement for the value at this place, from 1. */
  placeholder(place: number): string;
  /** Gives a row if the database has any table. */
  anyTable: string;
  query(statement: string, values: Bound[]): Promise<Tree[]>;
  close(): Promise<void>;
}
