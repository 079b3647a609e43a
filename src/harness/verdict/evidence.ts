// The rows behind a discrepancy, where a probe has seen rows.

import { type Discrepancy, effectsOf, type Reading } from "./judge.ts";

/** Whether some of a payment's effects have happened, and others not. */
export const isPartial = (readings: readonly Reading[]) => effectsOf(readings.at(-1)) > 0;

/** Sentences that begin with a space, or nothing. */
export function evidenceFor({ kind }: Discrepancy, readings: readonly Reading[]): string {
  const isExcess = kind === "doubled" || kind === "unpaid";
  const reading = isExcess ? readings.toSorted((a, b) => effectsOf(a) - effectsOf(b)).at(-1) : readings.at(-1);
  if (!reading || kind === "state" || (kind === "lost" && !isPartial(readings))) return "";
  const isAtFault = (count: number) => (kind === "doubled" ? count > 1 : kind === "unpaid" ? count > 0 : count === 0);
  const [wrong = [], right = []] = [true, false].map((wanted) =>
    Object.entries(reading.counts).flatMap(([name, count]) =>
      isAtFault(count) === wanted ? [reading.evidence?.[name]] : [],
    ),
  );
  const listed = (all: typeof wrong) => all.flatMap((each) => each?.seen ?? []).join("; ");
  const doubts = wrong.every((each) => each?.doubt) ? wrong.map((each) => ` ${each?.doubt}`).join("") : "";
  const contrast = !isExcess && listed(right) ? `, though ${listed(right)}` : "";
  return listed(wrong) && ` ${listed(wrong)}${contrast}.${doubts}`;
}
