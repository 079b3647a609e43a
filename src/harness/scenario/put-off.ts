// Scenarios that end by counting effects can share that one wait, where the application is slow.

import type { Observation, Watched } from "../observe/effects.ts";
import type { TestContext } from "../run/context.ts";
import { hasLongWaits } from "../run/pace.ts";
import type { CheckResult } from "./result.ts";

/** A scenario's last expectation, which is still to be judged. */
export interface PutOff {
  watched: Watched[];
  judge(seen: Observation): Promise<CheckResult[]>;
}

/** The simulator forgets its payments between scenarios, so the work that is left must not need to ask about them. */
export const isWorthPuttingOff = (context: TestContext) =>
  context.known.asksGateway === false && !context.settings.isThorough && (context.pace.isSlow || hasLongWaits(context));

/** Gives the results of each. */
export async function judgePutOff({ effects }: TestContext, all: PutOff[]): Promise<CheckResult[][]> {
  const seen = all.length > 0 ? await effects?.observe(all.flatMap(({ watched }) => watched)) : undefined;
  const results: CheckResult[][] = [];
  for (const { watched, judge } of all)
    results.push(seen ? await judge({ ...seen, readings: seen.readings.splice(0, watched.length) }) : []);
  return results;
}
