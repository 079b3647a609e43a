import { DAY_MS } from "../../../shared/time.ts";
import type { NotTried } from "../../report/calls.ts";
import type { TestContext } from "../../run/context.ts";
import { roughPeriodMs } from "../../run/subscribers/calendar.ts";
import type { RoundFault } from "../../run/subscribers/cohort.ts";
import { historyOf, type Move, type Written, wait } from "../../run/subscribers/history.ts";
import type { Lessons } from "../../run/subscribers/learn.ts";
import type { Norms } from "../../run/subscribers/norms.ts";
import type { Outcome, Trial } from "../../run/subscribers/trials.ts";
import { type FlawKind, GRACE_IN_PERIOD_MS, GRACE_MS } from "../../verdict/access.ts";
import type { CheckTerms } from "../../verdict/check.ts";
import type { Need, Severity } from "../../verdict/record.ts";

export interface CheckTrial extends Trial {
  /** The access that has to be owed in the end, or the check hasn't seen what it is about. */
  shows?: boolean;
  /** Without `shows`: whether the check is skipped if this history can't happen. */
  isNeeded?: boolean;
  /** It is played for the check's own `find` alone. */
  isUnjudged?: boolean;
}

export interface Found {
  verdict: Severity;
  kind: FlawKind | "other";
  outcome: Outcome;
  what: string;
  /** The type of an event that it never takes, which other checks meet too. */
  refused?: string;
  /** In place of the check's own. */
  fix?: string;
  consequence?: string;
  /** Whether the same history, played again, no longer shows it. Default: it has no flaw of this kind. */
  isMended?(again: Outcome): boolean;
}

export interface SubscriberCheck extends CheckTerms {
  sends: string;
  sound: string;
  trials(norms: Norms): CheckTrial[];
  /** Why it means nothing for this application. */
  whyNot?(norms: Norms): string | false | undefined;
  /** What can't be tried. An entry with the check's own id leaves all of it out. */
  untried?(lessons: Lessons): NotTried[];
  /** What no one history shows by itself. */
  find?(outcomes: Outcome[], lessons: Lessons): Found[];
  /** What a pass has seen. */
  seen(outcomes: Outcome[], norms: Norms): string;
  needs?: ("break" | "start")[];
  /** It is played once under each. `lack` says that one showed nothing. */
  faults?(context: TestContext, lessons: Lessons, lack: (need: Need) => void): RoundFault[];
}

type Moves = (Written | Written[])[];

export const either = (...moves: Moves): CheckTrial => ({ history: historyOf(...moves) });
export const has = (...moves: Moves): CheckTrial => ({ ...either(...moves), shows: true });
export const hasNot = (...moves: Moves): CheckTrial => ({ ...either(...moves), shows: false });

export const intoPeriod = (norms: Norms, share = 0.1): Move =>
  wait(Math.min(roughPeriodMs(norms), 30 * DAY_MS) * share);
export const PAST_GRACE = wait(GRACE_MS + DAY_MS);
export const afterCancel = (norms: Norms) =>
  roughPeriodMs(norms) < 28 * DAY_MS ? PAST_GRACE : wait(GRACE_IN_PERIOD_MS + DAY_MS / 2);
