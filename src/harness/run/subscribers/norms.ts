// What an application gives in the plainest histories. Every other history is held to this.

import type { Access, Counts, Owed } from "../../verdict/access.ts";
import type { Billing } from "./calendar.ts";
import { type History, historyOf, type Move, type Written } from "./history.ts";
import { hasGivenAccess, type Subscriber, type SubscriberFacts } from "./subscriber.ts";

export interface Norms extends Billing {
  hasTrial: boolean;
  /** Its trial is made by the API, so there is no signup that is begun and not finished. */
  startsAtOnce?: boolean;

  /** The one way of delivering a signup that works, if the usual way doesn't. */
  signup: { manner?: Omit<Move, "do">; returns?: boolean };
  /** What it calls each price. */
  plans: Map<string, string | undefined>;
  /** Before subscribing. */
  base: Counts;
  /** After as many paid periods as the index, and what each further one adds. */
  counts?: { after: Counts[]; unit: Counts };
  /** What one period of the other price adds. */
  otherUnit?: Counts;
  otherPrice?: string;
  /** Why a change of plan isn't tried. */
  whyNoChange?: string;
}

export const combined = (a: Counts, b: Counts, times: number): Counts =>
  Object.fromEntries(Object.keys(b).map((name) => [name, (a[name] ?? 0) + times * (b[name] ?? 0)]));

export const only = (counts: Counts, names: Counts): Counts =>
  Object.fromEntries(Object.keys(names).map((name) => [name, counts[name] ?? 0]));

/** Up to the first period that is paid for. */
export const paying = ({ leadMs }: Pick<Norms, "leadMs">, signup: Written = "subscribe"): History =>
  historyOf(signup, leadMs > 0 ? ["renew"] : []);

export function withUsualSignup(history: History, { signup: { manner, returns } }: Norms): History {
  return history.flatMap((move) =>
    move.do === "subscribe" && !move.forged ? historyOf({ ...manner, ...move }, returns ? ["return"] : []) : [move],
  );
}

function countsAfter({ counts }: Norms, periods: number): Counts | undefined {
  if (!counts) return undefined;
  const known = Math.min(periods, counts.after.length - 1);
  return combined(counts.after[known] ?? {}, counts.unit, periods - known);
}

/** A period's worth of each count that the first period gave that many times. That is one finding, and the right count is no second. */
function firstPeriodOffBy({ counts }: Norms, times: number): Counts {
  const [none = {}, first = {}] = counts?.after ?? [];
  const entries = Object.entries(counts?.unit ?? {});
  return Object.fromEntries(
    entries.map(([name, unit]) => [name, (first[name] ?? 0) - (none[name] ?? 0) === times * unit ? unit : 0]),
  );
}

const has = ({ history }: Subscriber, ...names: Move["do"][]) => history.some((move) => names.includes(move.do));

/** Its counts can't be worked out, since what a change or a second signup gives is the application's policy. */
export const isIrregular = (subscriber: Subscriber, { subscriptions }: SubscriberFacts) =>
  has(subscriber, "change", "change_unbilled", "refund", "dispute") || subscriptions.length > 1;

/** `twin` is what a subscriber has who lived the same history, and whose events all came plainly. */
export function owedTo(subscriber: Subscriber, facts: SubscriberFacts, norms: Norms, twin: Access | undefined): Owed {
  const { access, subscriptions, current } = facts;
  const plan = access ? norms.plans.get(current?.items[0]?.price ?? "") : undefined;
  const unit = norms.counts?.unit ?? {};
  if (isIrregular(subscriber, facts))
    return { access: access ?? twin?.access, plan, most: twin && only(twin.counts, unit) };
  const hasHad = subscriptions.some(hasGivenAccess);
  const owed = hasHad ? countsAfter(norms, current?.billed.periodsPaid ?? 0) : only(norms.base, unit);
  // It may take back what it gave, once the subscription is over.
  const most = owed && hasHad ? combined(owed, firstPeriodOffBy(norms, 0), 1) : owed;
  return {
    access: access ?? twin?.access,
    plan,
    most,
    least: access && owed ? combined(owed, firstPeriodOffBy(norms, 2), -1) : undefined,
  };
}
