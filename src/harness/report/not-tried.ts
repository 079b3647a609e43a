import chalk from "chalk";
import type { Calls, NotTried } from "./calls.ts";
import type { JunitCase, JunitSuite } from "./suites.ts";

/** Those that need the same thing share a line. */
export function notTriedLines(notTried: Pick<NotTried, "id" | "how">[]): string[] {
  const ways = [...new Set(notTried.map(({ how }) => how))];
  const idsFor = (way: string) => notTried.flatMap(({ id, how }) => (how === way ? [id] : [])).join(", ");
  return ways.map((way) => chalk.yellow(`Not tried: ${idsFor(way)}. ${way}`));
}

export const learnedLines = ({ learned = [] }: Calls): string[] =>
  learned.length > 0 ? [chalk.bold("Learned"), ...learned, ""] : [];

export function notTriedSuites(notTried: NotTried[], fails: boolean): JunitSuite[] {
  const cases = notTried.map(
    ({ id, how }): JunitCase => ({ name: id, verdict: fails ? "fail" : "skip", message: how }),
  );
  return cases.length > 0 ? [{ name: "Not tried", cases }] : [];
}
