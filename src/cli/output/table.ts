import stringWidth from "string-width";
import type { Page } from "../../control/responses.ts";

export function table(head: string[], rows: (string | number)[][]): string {
  const lines = [head, ...rows].map((cells) => cells.map(String));
  const widths = head.map((_, column) => Math.max(...lines.map((cells) => stringWidth(cells[column] ?? ""))));
  const padded = (cell: string, column: number) => cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell));
  return lines.map((cells) => cells.map(padded).join("  ").trimEnd()).join("\n");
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
