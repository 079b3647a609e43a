// not_started ──► active ──► released | completed | canceled

import type { Proration } from "../../../../shared/subscription.ts";
import type { Books } from "../books.ts";
import { scheduleDueAt } from "../due.ts";
import type { Phase, Schedule, Subscription } from "../records.ts";
import { changePlan, type ItemEdit, planCancel } from "./changing.ts";
import { DRAFT_TIME } from "./drafting.ts";
import { endSchedule } from "./ending.ts";
import { startSubscription } from "./starting.ts";

/** An item whose price stays keeps its id, and so does one whose price is replaced. */
function editsTowards({ items }: Subscription, wanted: Phase["items"]): ItemEdit[] {
  const spare = items.filter(({ price }) => !wanted.some((each) => each.price === price));
  const edits = wanted.map((item) => ({
    ...item,
    id: (items.find(({ price }) => price === item.price) ?? spare.shift())?.id,
  }));
  return [...edits, ...spare.map(({ id }) => ({ id, deleted: true }))];
}

/** In the last phase of a schedule that ends in a cancel, the subscription is set to be canceled. */
export function applyEnding(books: Books, { end_behavior, phases, phase }: Schedule, subscription: Subscription): void {
  const end = (end_behavior === "cancel" && phase === phases.length - 1 && phases[phase]?.end_date) || null;
  if (end !== subscription.cancel_at && (end ?? Infinity) > books.now) planCancel(books, subscription, end, true);
}

/** Brings the subscription in line with the phase in force. */
export function applyPhase(books: Books, schedule: Schedule, subscription: Subscription, proration?: Proration): void {
  const phase = schedule.phases[schedule.phase] as Phase;
  const isNewTrial = (phase.trial_end ?? 0) > books.now && phase.trial_end !== subscription.trial_end;
  books.change(subscription, () => {
    const kept = phase.discounts.map((choice) => {
      const has = subscription.discounts.find((id) => {
        const { coupon, promotion_code } = books.linked("discount", id);
        return coupon === choice.coupon || promotion_code === choice.promotion_code;
      });
      return has ? { discount: has } : choice;
    });
    changePlan(books, subscription, {
      items: editsTowards(subscription, phase.items),
      discounts: kept,
      proration_behavior: proration ?? phase.proration_behavior,
      trial_end: isNewTrial ? (phase.trial_end as number) : undefined,
    });
    Object.assign(subscription.metadata, phase.metadata);
    applyEnding(books, schedule, subscription);
  });
}

/** Its first invoice has its hour as a draft, and it is active meanwhile. */
function start(books: Books, schedule: Schedule): void {
  const { items, discounts, trial_end, metadata } = schedule.phases[0] as Phase;
  const plan = {
    items,
    discounts,
    metadata,
    trial_end: trial_end ?? undefined,
    billing_mode: schedule.billing_mode,
    subscription: { schedule: schedule.id },
    invoice: { auto_advance: true, finalizesAt: books.now + DRAFT_TIME, voidsAt: undefined },
  };
  const subscription = startSubscription(books, books.linked("customer", schedule.customer), plan, (_, made) => {
    if (made.status === "incomplete") made.status = "active";
  });
  Object.assign(schedule, { status: "active", subscription: subscription.id });
  applyEnding(books, schedule, subscription);
}

/** Does what is due: the start, the next phase, or the release after the last. A cancel at the end is the subscription's. */
export function followSchedule(books: Books, schedule: Schedule): void {
  if (scheduleDueAt(schedule) > books.now) return;
  const subscription = schedule.subscription && books.linked("subscription", schedule.subscription);
  const isOver = schedule.phase === schedule.phases.length - 1;
  if (!subscription) books.change(schedule, () => start(books, schedule));
  else if (isOver) endSchedule(books, schedule, schedule.end_behavior === "cancel" ? "completed" : "released");
  else
    books.change(schedule, () => {
      schedule.phase++;
      applyPhase(books, schedule, subscription);
    });
}
