// The one value that every report of an audit is made from. It is also what `--json` prints.

import type { CheckReport, Verdict } from "../verdict/record.ts";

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
