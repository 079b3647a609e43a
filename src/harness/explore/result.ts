// The one value that every report of a search is made from. It is also what `--json` prints.

import type { HistoryLine } from "../../control/report.ts";
import type { Calls, NotTried } from "../report/calls.ts";
import type { MismatchKind } from "../scenario/mismatch.ts";
import type { FlawKind } from "../verdict/access.ts";

export type FailureKind = MismatchKind | FlawKind | "died";

export interface ExploreFailure {
  kind: FailureKind;
  summary: string;
  /** A scenario that plays it. */
  file: string;
  /** How many the file has. */
  steps: number;
  /** In how many of `repeats` further plays it showed. */
  reproduced: number;
  repeats: number;
  /** False when shrinking was cut short, or couldn't be done. */
  minimal: boolean;
  /** The command that plays the file. */
  replay: string;
  consequence: string;
  fix: string;
  /** The audit's check whose failure probably causes this one. */
  follows_from?: string;
  detail: string[];
  /** Set when it is about a subscriber. */
  history?: HistoryLine[];
  /** The last lines that the application printed, when it died. */
  output?: string[];
  /** From the start of the search until it had been shrunk and repeated. */
  after_ms: number;
}

/** Of the schedules that were drawn. Plays that only shrink or repeat a failure aren't counted. */
export interface Coverage {
  schedules: number;
  orders: number;
  kills: number;
  restarts: number;
  /** Extra copies, resends and lost acknowledgements. */
  duplicates: number;
  delays: number;
  late_payments: number;
  /** Of what the application depends on. Those of the gateway's API are `api_faults`. */
  outages: number;
  api_faults: number;
  refunds: number;
  /** Visits to the success page. */
  returns: number;
}

/** Of the histories that were judged. */
export interface SubscriberCoverage {
  subscribers: number;
  renewals: number;
  failed_renewals: number;
  plan_changes: number;
  cancels: number;
  comebacks: number;
}

export interface ExploreResult extends Calls {
  ok: boolean;
  seed: number;
  runs: number;
  failures: ExploreFailure[];
  covered: Coverage & Partial<SubscriberCoverage>;
  not_tried: NotTried[];
  duration_ms: number;
  /** Why the search ended before its budget did, when a failure made it. */
  stopped?: string;
  interrupted?: true;
  /** What ended it early, and is no finding. */
  error?: { code: string; message: string };
}
