// The one value that every report of a run is made from. It is also what `--json` prints.

import type { Calls } from "../report/calls.ts";
import type { Harm } from "../verdict/harm.ts";

export interface CheckResult {
  line: number;
  title: string;
  verdict: "pass" | "fail" | "skip" | "error" | "n/a";
  /** Why it didn't pass. */
  message?: string;
  /** Set on a failure. */
  harm?: Harm;
  expected?: string | number;
  actual?: string | number;
  /** Of the delivery at fault. */
  timeline?: string[];
  /** Set when the handler has died, or isn't at its URL. */
  handler_lost?: true;
  /** The last lines that the application printed. */
  output?: string[];
  duration_ms?: number;
}

export type Judgement = Omit<CheckResult, "line" | "title">;

export interface ScenarioResult {
  name: string;
  file: string;
  /** The worst of its checks. */
  verdict: CheckResult["verdict"];
  duration_ms: number;
  checks: CheckResult[];
  /** These come with a `fail`, and are about its first. */
  harm?: Harm;
  consequence?: string;
  fix?: string;
  repeat?: string;
  /** The audit's check whose failure probably causes this one. */
  follows_from?: string;
}

export interface RunResult extends Calls {
  ok: boolean;
  /** Of checks. */
  counts: Record<CheckResult["verdict"], number>;
  scenarios: ScenarioResult[];
  /** What the run as a whole didn't show. */
  unchecked: string[];
  /** Set when it was stopped part-way. */
  interrupted?: true;
}
