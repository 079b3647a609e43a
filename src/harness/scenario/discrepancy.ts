import type { Probed } from "../../shared/config/app.ts";

export type DiscrepancyKind = "doubled" | "unpaid" | "lost" | "state" | "stuck" | "invariant";

export interface Discrepancy {
  kind: DiscrepancyKind;
  /** A sentence without its full stop. */
  what: string;
  detail?: string;
  order?: Booked;
}

export interface Reconciliation {
  orders: Booked[];
  discrepancies: Discrepancy[];
  /** How long the application took to catch up. */
  waitedMs: number;
}

export interface Booked extends Probed {
  name: string;
  isPaid: boolean;
  /** Whether a payment for it has expired or failed, even one that was paid later. */
  hasLapsed: boolean;
  paymentIds: string[];
}

/** What the search needs of a `reconcile` step that a file's own doesn't. */
export interface Judging {
  /** Kinds that are waited on only briefly, because the whole wait has been spent on them once. */
  brief?: { kinds: ReadonlySet<DiscrepancyKind>; ms: number };
  ignoresInvariant?: boolean;
}
