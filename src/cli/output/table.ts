import Table from "cli-table3";
import type { Page } from "../../control/responses.ts";

const BORDER_PARTS = [
  "top",
  "top-mid",
  "top-left",
  "top-right",
  "bottom",
  "bottom-mid",
  "bottom-left",
  "bottom-right",
  "left",
  "left-mid",
  "mid",
  "mid-mid",
  "right",
  "right-mid",
  "middle",
];

export function table(head: string[], rows: (string | number)[][]): string {
  const chars = Object.fromEntries(BORDER_PARTS.map((part) => [part, ""]));
  const drawn = new Table({ head, chars, style: { head: [], border: [], "padding-left": 0, "padding-right": 2 } });
  drawn.push(...rows);
  return drawn.toString().replace(/ +$/gm, "");
}

export function pageTable<T extends { id: string }>(
  { data, has_more }: Page<T>,
  ifEmpty: string,
  head: string[],
  cellsOf: (row: T) => string[],
): string {
  if (data.length === 0) return ifEmpty;
  return table(head, data.map(cellsOf)) + (has_more ? `\nMore: --starting-after ${data.at(-1)?.id}` : "");
}
