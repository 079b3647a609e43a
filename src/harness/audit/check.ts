import type { Trial } from "./trial.ts";

export type Need = "new_order" | "probe" | "break";

/** All that there is to one check. Adding one means adding it to a list in `checks/`. */
export interface Check {
  id: string;
  sends: string;
  /** What a sound handler does. */
  sound: string;
  consequence: string;
  fix: string;
  /** Faults that fail this check too, and are the ones to fix first. */
  followsFrom?: string[];
  /** Why it means nothing for this gateway. */
  notApplicable?: string | false;
  /** Without these it isn't run at all. */
  needs?: Need[];
  /** Its status codes can fail it, but only counted effects can pass it. */
  passesOnEffects?: boolean;
  /** Junk may bring a handler down, so it goes late. An outage goes last, once all other work has been counted. */
  phase?: "junk" | "outage";
  run(trial: Trial): Promise<void>;
}

export type Verdict = "pass" | "fail" | "warn" | "skip" | "n/a";

export interface Finding {
  /** In words. */
  sent: string;
  request: { headers: Record<string, string>; body: string };
  answer: string;
}

export interface CheckReport {
  id: string;
  verdict: Verdict;
  detail: string;
  duration_ms?: number;
  /** Set on a check that `--skip` named. */
  waived?: true;
  /** These four come with a `fail` or a `warn`. */
  findings?: Finding[];
  consequence?: string;
  fix?: string;
  repeat?: string;
}

/** A check, or a part of one, that needs something which wasn't given. */
export interface NotTried {
  id: string;
  needs: string;
  /** How to turn it on, in words. */
  how: string;
}

export interface AuditResult {
  ok: boolean;
  counts: Record<Verdict, number>;
  checks: CheckReport[];
  /** What the audit as a whole didn't show. */
  unchecked: string[];
  not_tried: NotTried[];
  /** Set when it was stopped part-way. */
  interrupted?: true;
}
