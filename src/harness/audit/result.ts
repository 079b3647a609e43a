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
