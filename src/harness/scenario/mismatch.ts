import type { Probed } from "../../shared/config/app.ts";
import type { Fact } from "../verdict/judge.ts";

export type MismatchKind = "doubled" | "unpaid" | "lost" | "state" | "stuck" | "invariant";

export interface Mismatch {
  kind: MismatchKind;
  /** A sentence without its full stop. */
  what: string;
  detail?: string;
  /** The rows behind it, in words. */
  evidence?: string;
  order?: Booked;
}

export interface Reconciliation {
  orders: Booked[];
  mismatches: Mismatch[];
  /** How long the application took to catch up. */
  waitedMs: number;
}

export interface Booked extends Probed {
  name: string;
  history: Fact[];
  paymentIds: string[];
}

/** What the search needs of a `reconcile` step that a file's own doesn't. */
export interface ReconcileOptions {
  /** Kinds that are waited on only briefly, because the whole wait has been spent on them once. */
  brief?: { kinds: ReadonlySet<MismatchKind>; ms: number };
  ignoresInvariant?: boolean;
}
