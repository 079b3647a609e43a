import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import { INTERVALS } from "../../../../shared/subscription.ts";
import type { Books } from "../../billing/books.ts";
import { cancelNow, planCancel, requireChangeable } from "../../billing/life/changing.ts";
import { usualBillingMode } from "../../billing/life/checkout.ts";
import { endSchedule } from "../../billing/life/ending.ts";
import { applyEnding, applyPhase, followSchedule } from "../../billing/life/schedules.ts";
import { sharedTerms } from "../../billing/life/starting.ts";
import { later } from "../../billing/periods.ts";
import type { Phase, Schedule, Subscription } from "../../billing/records.ts";
import { notAllowed } from "../../errors.ts";
import { listing, retrieving } from "../lists.ts";
import {
  currency,
  flag,
  id,
  isIn,
  listOf,
  merged,
  metadata,
  only,
  params,
  range,
  timeOrNow,
  whole,
} from "../params.ts";
import { route } from "../route.ts";
import * as choice from "./choices.ts";
import { edit } from "./editing.ts";

const repeats = whole(z.int().min(1).max(1200));

const phases = listOf(
  params(
    {
      ...choice.discountShape,
      items: choice.items,
      start_date: timeOrNow,
      end_date: timeOrNow,
      iterations: repeats,
      duration: params({ interval: z.enum(INTERVALS), interval_count: repeats }, "interval"),
      trial: flag,
      trial_end: timeOrNow,
      proration_behavior: choice.proration,
      collection_method: only("charge_automatically"),
      billing_cycle_anchor: only("automatic"),
      currency,
      metadata,
    },
    "items",
  ),
).refine((all) => all.length > 0 && all.length <= 10, "must have 1 to 10 phases");

const shape = { phases, metadata, end_behavior: z.enum(["release", "cancel"]) };
const creation = params({
  ...shape,
  customer: id,
  from_subscription: id,
  start_date: timeOrNow,
  billing_mode: choice.billingMode,
});

/** Each begins where the last ends, and lasts one period unless it says otherwise. */
function phasesFrom(books: Books, given: z.output<typeof phases>, start: number, held?: Subscription): Phase[] {
  const at = (time: number | "now" | undefined) => (time === "now" ? books.now : time);
  let [start_date, currency] = [start, held?.currency];
  return given.map((phase, index) => {
    const param = `phases.${index}`;
    const items = choice.chosenItems(
      books,
      phase.items,
      `${param}.items`,
      held?.items.map(({ price }) => price),
    );
    const terms = sharedTerms(books, items, `${param}.items`);
    const { interval, interval_count = 1 } = phase.duration ?? terms.recurrence;
    const end_date = at(phase.end_date) ?? later(start_date, interval_count * (phase.iterations ?? 1), interval);
    currency ??= terms.currency;
    if (terms.currency !== currency) throw invalidField(`${param}.items`, `must be in ${currency}`);
    if ((at(phase.start_date) ?? start_date) !== start_date)
      throw invalidField(`${param}.start_date`, `must be ${start_date}`);
    if (end_date <= start_date) throw invalidField(`${param}.end_date`, "must be after the phase's start");
    const discounts = (choice.chosenDiscounts(phase) ?? []).map((each) => ({ ...each, isPromised: true }));
    for (const each of discounts)
      for (const kind of ["coupon", "promotion_code", "discount"] as const)
        if (each[kind]) books.get(kind, each[kind], `${param}.discounts`);
    const { proration_behavior = "create_prorations" } = phase;
    const trial_end = phase.trial ? end_date : (at(phase.trial_end) ?? null);
    const made = {
      start_date,
      end_date,
      items,
      discounts,
      trial_end,
      proration_behavior,
      metadata: merged({}, phase.metadata),
    };
    start_date = end_date;
    return made;
  });
}

const UNENDED = { released_subscription: null, phase: 0, ended_at: null };

function takeOver(books: Books, subscription: Subscription): Schedule {
  const { id, customer, billing_mode, period, status, trial_end, cancel_at } = subscription;
  requireChangeable(subscription);
  if (subscription.schedule) throw notAllowed(`The subscription ${id} already has a schedule.`);
  if (status === "incomplete" || status === "paused")
    throw notAllowed(`A subscription that is ${status} can't have a schedule.`);
  const phase: Phase = {
    start_date: period.start,
    end_date: period.end,
    items: subscription.items.map(({ price, quantity, metadata }) => ({ price, quantity, metadata })),
    discounts: subscription.discounts.map((discount) => ({
      discount,
      coupon: books.linked("discount", discount).coupon,
    })),
    trial_end: status === "trialing" ? trial_end : null,
    proration_behavior: "create_prorations",
    metadata: {},
  };
  const end_behavior = cancel_at === period.end ? "cancel" : "release";
  const schedule = books.add("subscription_schedule", {
    ...UNENDED,
    customer,
    subscription: id,
    status: "active",
    billing_mode,
    end_behavior,
    phases: [phase],
  });
  edit(books, subscription, { schedule: schedule.id });
  return books.announce(schedule);
}

function create(books: Books, { from_subscription, ...given }: z.output<typeof creation>, version: string): Schedule {
  const [other] = Object.keys(given);
  if (from_subscription && other)
    throw invalidField(other, "can't be given with from_subscription. Update the schedule afterwards");
  if (from_subscription) return takeOver(books, books.get("subscription", from_subscription, "from_subscription"));
  const missing = (["customer", "phases", "start_date"] as const).find((key) => given[key] === undefined);
  if (missing) throw invalidField(missing, "is required");
  const customer = books.get("customer", given.customer ?? "", "customer").id;
  const start = typeof given.start_date === "number" ? given.start_date : books.now;
  if (start < books.now - 60) throw invalidField("start_date", "one in the past isn't simulated");
  const schedule = books.add("subscription_schedule", {
    ...UNENDED,
    customer,
    subscription: null,
    status: "not_started",
    billing_mode: given.billing_mode?.type ?? usualBillingMode(version),
    end_behavior: given.end_behavior ?? "release",
    phases: phasesFrom(books, given.phases ?? [], Math.max(start, books.now)),
    metadata: merged({}, given.metadata),
  });
  return books.announce(schedule, () => followSchedule(books, schedule));
}

function unended(books: Books, id: string): [Schedule, Subscription | undefined] {
  const schedule = books.get("subscription_schedule", id);
  if (schedule.ended_at !== null) throw notAllowed(`The schedule is ${schedule.status}, so it can't be changed.`);
  return [schedule, schedule.subscription === null ? undefined : books.linked("subscription", schedule.subscription)];
}

const filters = { customer: id, scheduled: flag, canceled_at: range, completed_at: range, released_at: range };

export const schedules = [
  route("POST /subscription_schedules", creation, (books, given, { version }) => create(books, given, version)),
  route(
    "POST /subscription_schedules/:id",
    params({ ...shape, proration_behavior: choice.proration }),
    (books, { phases, proration_behavior = "create_prorations", ...given }, call) => {
      const [schedule, subscription] = unended(books, call.id);
      const start = phases?.[0]?.start_date;
      if (phases && start === undefined) throw invalidField("phases.0.start_date", "is required");
      const all = phases
        ? phasesFrom(books, phases, typeof start === "number" ? start : books.now, subscription)
        : schedule.phases;
      const phase = subscription
        ? all.findIndex(({ start_date, end_date }) => start_date <= books.now && books.now < end_date)
        : 0;
      if (phase < 0) throw invalidField("phases", "must include the one that is in force now");
      books.change(schedule, () => {
        edit(books, schedule, { ...given, phases: all, phase });
        if (subscription) (phases ? applyPhase : applyEnding)(books, schedule, subscription, proration_behavior);
        else followSchedule(books, schedule);
      });
      return schedule;
    },
  ),
  route("POST /subscription_schedules/:id/release", params({ preserve_cancel_date: flag }), (books, given, call) => {
    const [schedule, subscription] = unended(books, call.id);
    const release = () => endSchedule(books, schedule, "released");
    if (!subscription?.cancel_at || given.preserve_cancel_date) release();
    else
      books.change(subscription, () => {
        planCancel(books, subscription, null);
        release();
      });
    return schedule;
  }),
  route(
    "POST /subscription_schedules/:id/cancel",
    params({ invoice_now: flag, prorate: flag }),
    (books, { invoice_now = true, prorate = true }, call) => {
      const [schedule, subscription] = unended(books, call.id);
      if (subscription) cancelNow(books, subscription, { credits: prorate, invoices: invoice_now });
      else endSchedule(books, schedule, "canceled");
      return schedule;
    },
  ),
  retrieving("subscription_schedule", "subscription_schedules"),
  listing("subscription_schedule", "subscription_schedules", filters, ({ customer, scheduled, ...ends }) => ({
    customer,
    fits: ({ status, ended_at }) =>
      (!scheduled || status === "not_started") &&
      (["canceled", "completed", "released"] as const).every((end) =>
        isIn(ends[`${end}_at`], status === end ? ended_at : null),
      ),
  })),
];
