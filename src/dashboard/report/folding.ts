// Puts a timeline's moments into rows, and folds away the long runs of them that no finding rests on.

import type { Moment, Timeline } from "../../control/report.ts";

export type Request = Extract<Moment, { kind: "request" }>;

/** A request's answer has a row of its own when something that matters came in between. */
export type Row = (Moment & { isOpen?: boolean }) | (Omit<Request, "kind"> & { kind: "answer" });

const LONGEST_OPEN_RUN = 3;
/** One fault can harm dozens of orders, all in the same way. */
const SHOWN_ORDERS = 2;

export function rowsOf({ moments }: Timeline): Row[] {
  const rows = moments.flatMap((moment): Row[] => {
    if (moment.kind !== "request") return [moment];
    const { at, endedAt = at } = moment;
    const isOverlapped = moments.some(
      (other) => other.kind !== "output" && other.kind !== "request" && other.at > at && other.at < endedAt,
    );
    return isOverlapped
      ? [
          { ...moment, isOpen: true, harm: undefined },
          { ...moment, kind: "answer", at: endedAt },
        ]
      : [moment];
  });
  return rows.sort((a, b) => a.at - b.at);
}

export const orderOf = (row: Row) => ("order" in row ? row.order : undefined);

/** Each is one row, or a folded run of them. */
export function folded(rows: Row[]): (Row | Row[])[] {
  const isDoubled = (row: Row) => row.kind === "effects" && row.reading.effects > 1;
  const harmed = [...new Set(rows.filter((row) => row.harm || isDoubled(row)).map(orderOf))].slice(0, SHOWN_ORDERS);
  const isAside = (row: Row) => harmed.length > 0 && !harmed.includes(orderOf(row));
  const runs: Row[][] = [];
  /** Rows that have the same key belong to one run. Undefined stands alone. */
  const keyOf = (row: Row) => {
    if (row.kind === "output") return "aside";
    if (row.kind !== "request" && row.kind !== "answer" && row.kind !== "effects") return undefined;
    return isAside(row) ? "aside" : row.harm || row.kind === "effects" ? undefined : "requests";
  };
  for (const row of rows) {
    const [run, key] = [runs.at(-1), keyOf(row)];
    if (key && run?.[0] && (keyOf(run[0]) === key || row.kind === "output")) run.push(row);
    else runs.push([row]);
  }
  return runs.flatMap<Row | Row[]>((run) => (run.length > LONGEST_OPEN_RUN && run[0] && keyOf(run[0]) ? [run] : run));
}
