import { HookladderError } from "../../shared/errors.ts";
import { NO_CALLS, SIMULATION, unsimulatedAsNotTried } from "../report/calls.ts";
import { callsOf, type TestContext } from "../run/context.ts";
import { noCoverage } from "./coverage.ts";
import type { ExploreResult } from "./result.ts";

export const nothingFound = (seed: number): ExploreResult => ({
  ...NO_CALLS,
  ok: false,
  seed,
  runs: 0,
  failures: [],
  covered: noCoverage(),
  not_tried: [],
  duration_ms: 0,
});

/** Waits for the search that fills `result` in. What it has found is kept when it is interrupted, or when a hook fails. */
export async function concluded(
  context: TestContext,
  result: ExploreResult,
  searching: Promise<void>,
): Promise<ExploreResult> {
  await searching.catch((thrown) => {
    const error = context.app?.withLastOutput(thrown) ?? thrown;
    if (context.waiting.wasInterrupted) result.interrupted = true;
    else if (error instanceof HookladderError && error.status >= 500)
      result.error = { code: error.code, message: error.message };
    else throw error;
  });
  const calls = callsOf(context);
  return {
    ...result,
    ...calls,
    not_tried: [...result.not_tried.filter(({ needs }) => needs !== SIMULATION), ...unsimulatedAsNotTried(calls)],
    ok: result.failures.length === 0 && !result.interrupted && !result.error,
  };
}
