// The one value that every report of a test is made from. It is also what `--json` prints.

import type { AuditResult } from "../audit/result.ts";
import type { ExploreResult } from "../explore/result.ts";
import { type Calls, NO_CALLS, type NotTried, SIMULATION, unsimulatedAsNotTried } from "../report/calls.ts";
import type { RunResult } from "../scenario/result.ts";

export interface TestResult extends Calls {
  ok: boolean;
  /** Null for a part that wasn't run. */
  audit: AuditResult | null;
  scenarios: RunResult | null;
  explore: ExploreResult | null;
  not_tried: NotTried[];
  /** How often the application was started. */
  starts: number;
  duration_ms: number;
  /** The parts of it that were spent waiting for the application to start, and waiting for anything else. */
  starting_ms: number;
  asleep_ms: number;
  interrupted?: true;
  /** What ended the run early, after it had found something out. */
  error?: { code: string; message: string };
}

export type Verdicts = Omit<TestResult, "starts" | `${string}_ms`>;

/** The name by which `--skip` leaves the search out. */
export const SEARCH = "explore";

interface TestParts {
  audit?: AuditResult;
  run?: RunResult;
  explore?: ExploreResult;
  calls?: Calls;
  planned: { scenarios: boolean; search: boolean; hasProbe: boolean };
  /** How to get a probe, in words. */
  addProbe: string;
  /** The failed check after which no payment could be expected to work. */
  blockedBy?: string;
  strict: boolean;
  error?: TestResult["error"];
  wasInterrupted?: boolean;
}

export function summarize(parts: TestParts): Verdicts {
  const { audit = null, run = null, explore = null, calls = NO_CALLS, planned, strict, error, wasInterrupted } = parts;
  const { blockedBy = "genuine" } = parts;
  const [needs, how] = wasInterrupted
    ? ["time", "The run was interrupted."]
    : error
      ? ["time", "The run ended early."]
      : run
        ? ["scenarios", "Mend what stopped the scenarios first."]
        : [blockedBy, `Mend ${blockedBy} first.`];
  const not_tried = [
    ...(audit?.not_tried.filter(({ needs }) => needs !== SIMULATION) ?? []),
    ...(planned.scenarios && !run ? [{ id: "scenarios", needs, how }] : []),
    ...(planned.search && !explore && planned.hasProbe ? [{ id: SEARCH, needs, how }] : []),
    ...(planned.search && !planned.hasProbe ? [{ id: SEARCH, needs: "probe", how: parts.addProbe }] : []),
    // The audit has said what else the search lacks, under the names that `--skip` takes.
    ...(explore?.not_tried.filter(({ needs }) => needs === "balanced books") ?? []),
    ...unsimulatedAsNotTried(calls),
  ];
  const isPassed = [audit, run, explore].every((part) => part?.ok ?? true);
  const ok = isPassed && !(strict && not_tried.length > 0) && !wasInterrupted && !error;
  return {
    ok,
    audit,
    scenarios: run,
    explore,
    not_tried,
    ...calls,
    ...(wasInterrupted && { interrupted: true }),
    ...(error && { error }),
  };
}
