// The one value that every report of an audit is made from. It is also what `--json` prints.

import type { Calls, NotTried } from "../report/calls.ts";
import type { CheckReport, Verdict } from "../verdict/record.ts";

export interface AuditResult extends Calls {
  ok: boolean;
  counts: Record<Verdict, number>;
  checks: CheckReport[];
  /** What the audit as a whole didn't show. */
  unchecked: string[];
  not_tried: NotTried[];
  /** Set when it was stopped part-way. */
  interrupted?: true;
}

/** What the checks of orders, or those of subscribers, add to it. */
export interface AuditPart extends Pick<AuditResult, "checks" | "unchecked" | "not_tried"> {
  /** `--skip` names every check that needs what is unchecked. */
  isUncheckedWaived?: boolean;
}

export function countsOf(checks: CheckReport[]): AuditResult["counts"] {
  const counts = { pass: 0, fail: 0, warn: 0, skip: 0, "n/a": 0 };
  for (const { verdict } of checks) counts[verdict]++;
  return counts;
}

export const failsStrictly = ({ verdict, waived }: CheckReport) =>
  verdict === "warn" || (verdict === "skip" && !waived);
