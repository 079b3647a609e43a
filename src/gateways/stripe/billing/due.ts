// When each object next has something to do. Each has one timer, which is set from this whenever it is stored.

import { hasEnded } from "../../../shared/subscription.ts";
import { DAY } from "./periods.ts";
import type { AnyRecord, Invoice, Schedule, Subscription } from "./records.ts";

const TRIAL_NOTICE = 3 * DAY;
/** An account's setting at Stripe. This one is ours. */
const RENEWAL_NOTICE = 7 * DAY;

export const trialNoticeAt = ({ status, trial_end, noticed }: Subscription) =>
  status === "trialing" && trial_end !== null && noticed.trial !== trial_end ? trial_end - TRIAL_NOTICE : Infinity;

export function renewalNoticeAt({ period: { start, end }, cancel_at, noticed }: Subscription): number {
  const isOwed = noticed.period !== end && (cancel_at ?? Infinity) > end && end - start > RENEWAL_NOTICE;
  return isOwed ? end - RENEWAL_NOTICE : Infinity;
}

function subscriptionDueAt(subscription: Subscription): number {
  const { status, period, cancel_at, pause_collection } = subscription;
  if (hasEnded(subscription) || status === "incomplete") return Infinity;
  if (status === "paused") return cancel_at ?? Infinity;
  const notices = [trialNoticeAt(subscription), renewalNoticeAt(subscription)];
  return Math.min(period.end, cancel_at ?? Infinity, pause_collection?.resumes_at ?? Infinity, ...notices);
}

function invoiceDueAt({ status, finalizesAt, next_payment_attempt, voidsAt = Infinity }: Invoice): number {
  if (status === "draft") return finalizesAt ?? Infinity;
  return status === "open" ? Math.min(next_payment_attempt ?? Infinity, voidsAt) : Infinity;
}

export function scheduleDueAt({ status, phases, phase }: Schedule): number {
  if (status === "not_started") return phases[0]?.start_date ?? Infinity;
  return (status === "active" && phases[phase]?.end_date) || Infinity;
}

/** Infinity when it has nothing to do, and undefined for a kind that never has. */
export function dueAt(record: AnyRecord): number | undefined {
  if (record.kind === "subscription") return subscriptionDueAt(record);
  if (record.kind === "invoice") return record.deleted ? Infinity : invoiceDueAt(record);
  if (record.kind === "subscription_schedule") return scheduleDueAt(record);
  return record.kind === "test_helpers.test_clock" ? (record.target ?? Infinity) : undefined;
}
