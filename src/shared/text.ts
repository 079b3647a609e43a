/** The first use of `Intl` takes longer than some whole commands, so small counts do without. */
const grouped = (count: number) => (count < 1000 ? String(count) : count.toLocaleString("en"));

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${grouped(count)} ${count === 1 ? one : many}`;

export const percent = (rate: number | null) => (rate === null ? "n/a" : `${Math.floor(rate * 1000 + 1e-9) / 10}%`);

/** Someone else's line as it was indented, with nothing in it that a terminal would obey. */
export function printable(text: string, length: number): string {
  const line = text.replaceAll("\t", "  ").replace(/\p{Cc}/gu, "\ufffd");
  return line.length > length ? `${line.slice(0, length)}…` : line;
}

/** Someone else's text on one line, with nothing in it that a terminal would obey. */
export const excerpt = (text: string, length = 160): string => printable(text.replace(/\s+/g, " ").trim(), length);

export const times = (count: number) => ["never", "once", "twice"][count] ?? `${count} times`;

/** A name as it can stand in a file's name: lower case, with a dash for whatever is no letter or digit. */
export const slugOf = (name: string) =>
  name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "");
