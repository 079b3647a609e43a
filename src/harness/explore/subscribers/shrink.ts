import { stopwatchMs } from "../../../shared/timers.ts";
import { firstImpossible, type History, plainly } from "../../run/subscribers/history.ts";
import type { Outcome, Trials } from "../../run/subscribers/trials.ts";

/** One that needs a race may not show at the first play. */
const PLAYS_OF_A_RACE = 3;

/** Those with the fewest moves come first. */
function simpler(history: History): History[] {
  const without = (count: number) => history.map((_, index) => history.toSpliced(index, count));
  const plainer = history.map((move, index) => history.toSpliced(index, 1, ...plainly([move])));
  const all = [...without(3), ...without(2), ...without(1), ...plainer].filter(
    (each) => each.length > 0 && firstImpossible(each) < 0,
  );
  const distinct = new Map(all.map((each) => [JSON.stringify(each), each]));
  distinct.delete(JSON.stringify(history));
  return [...distinct.values()];
}

const hasRace = (history: History) =>
  history.some(({ order, copies }) => order === "together" || copies === "together");

/** Every simpler history is played in one cohort, and the simplest that fails alike is kept. */
export async function shrinkHistory(
  trials: Trials,
  found: Outcome,
  forMs: number,
): Promise<{ best: Outcome; isSmallest: boolean }> {
  const giveUpAt = stopwatchMs() + forMs;
  let best = found;
  while (stopwatchMs() < giveUpAt) {
    const candidates = simpler(best.history).flatMap((history) =>
      Array(hasRace(history) ? PLAYS_OF_A_RACE : 1).fill({ history }),
    );
    const next = (await trials.play(candidates)).find(({ flaw }) => flaw?.kind === found.flaw?.kind);
    if (!next) return { best, isSmallest: true };
    best = next;
  }
  return { best, isSmallest: false };
}
