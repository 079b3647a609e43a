// The one value that every report of an audit is made from. It is also what `--json` prints.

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
  /** Set on a skip that `--strict` lets by in an audit: `--skip` named it, or it is listed as not tried. */
  waived?: true;
  /** These four come with a `fail` or a `warn`. */
  findings?: Finding[];
  consequence?: string;
  fix?: string;
  repeat?: string;
  /** The check whose failure probably causes this one's. */
  follows_from?: string;
  /** The last lines that the application printed, when it died. */
  output?: string[];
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
