// The first subscribers show how the application sells, and what it gives for a period.

import { cannotRun } from "../../../shared/errors.ts";
import { excerpt } from "../../../shared/text.ts";
import { DAY_MS, formatSpan, SECOND_MS } from "../../../shared/time.ts";
import type { Counts } from "../../verdict/access.ts";
import type { TestContext } from "../context.ts";
import { EFFECTS } from "./access-hook.ts";
import { periodsAfter, roughPeriodMs } from "./calendar.ts";
import { type History, historyOf, type Written } from "./history.ts";
import { combined, type Norms, only, paying } from "./norms.ts";
import { subscriptionsOf } from "./signing-up.ts";
import { type Outcome, type Trial, Trials } from "./trials.ts";

/** For the first signup, when nothing is known of how long the application takes. */
const FIRST_WAIT_MS = 10 * SECOND_MS;

export interface Lessons {
  trials: Trials;
  /** The first signup, delivered plainly. */
  pilot: Outcome;
  /** False when no way of delivering a signup gave access. */
  works: boolean;
  /** After no, one, two and three paid periods. Without a trial, the first hasn't subscribed. */
  periods: Outcome[];
}

const learned = new WeakMap<TestContext, Promise<Lessons>>();

async function meet(trials: Trials): Promise<Outcome> {
  const { context, norms, cohorts } = trials;
  const [stranger] = (await trials.play([{ history: [] }], { patienceMs: 0 })) as [Outcome];
  if (stranger.seen.trouble) throw cannotRun("command_failed", stranger.seen.trouble);
  if (stranger.seen.access)
    throw cannotRun(
      "probe_useless",
      'app.access says yes for someone who has never subscribed. It has to give JSON such as {"access": false}, or be a page that answers 2xx only to a subscriber.',
    );
  norms.base = stranger.seen.counts;
  const subscriber = trials.subscriber({ history: historyOf("subscribe") });
  await cohorts.play([subscriber]);
  const { current, refusal, missed } = subscriber;
  if (!current) throw refusal ?? cannotRun("command_failed", `The first subscriber couldn't subscribe. ${missed}`);
  const { period, billed, status } = current;
  const isWhole = period.end === periodsAfter(period.start, 1, billed.every) && status !== "trialing";
  Object.assign(norms, {
    every: billed.every,
    hasTrial: status === "trialing",
    startsAtOnce: status === "trialing" && !subscriber.checkoutId,
    leadMs: isWhole ? 0 : period.end - period.start,
    otherPrice: billed.otherPrice,
  });
  const access = await cohorts.getsAccess(subscriber, context.settings.app.effect_timeout ?? FIRST_WAIT_MS);
  const [seen = stranger.seen] = await trials.read([subscriber]);
  const flaw = access
    ? undefined
    : ({ kind: "locked-out", what: seen.trouble ? `No access: ${seen.trouble}` : "No access." } as const);
  return { history: subscriber.history, subscriber, owed: { access: true }, seen, isCertain: true, flaw };
}

/** So that one fault at signup doesn't hide all the others. */
async function findWayThatWorks(trials: Trials): Promise<boolean> {
  const { checkoutDone } = subscriptionsOf(trials.context).testing.types;
  const ways: Norms["signup"][] = [
    { manner: { first: checkoutDone } },
    { manner: { order: "reversed" } },
    { returns: true },
  ];
  const histories = ways.map(({ manner, returns }) =>
    historyOf({ do: "subscribe", ...manner }, returns ? ["return"] : []),
  );
  const outcomes = await trials.play(
    histories.map((history) => ({ history })),
    { patienceMs: 2 * SECOND_MS },
  );
  const way = ways.find((_, index) => outcomes[index]?.seen.access);
  if (way) trials.norms.signup = way;
  return way !== undefined;
}

const renewals = (count: number): Written[] => Array(count).fill("renew");

/** What rises by as much at the second renewal as at the third. */
function evenlyRising([, first = {}, second = {}, third = {}]: Counts[]): Counts {
  const [earlier, later] = [combined(second, only(first, second), -1), combined(third, only(second, third), -1)];
  return Object.fromEntries(Object.entries(later).filter(([name, rise]) => rise > 0 && rise === earlier[name]));
}

async function learnPlans(trials: Trials, [first]: Outcome[], ofOther: Outcome[]): Promise<void> {
  const { norms } = trials;
  const [changed, once, twice, bought] = ofOther.map(({ seen, subscriber }) => (subscriber.missed ? undefined : seen));
  const plan = first?.seen.plan;
  norms.plans.set(first?.subscriber.current?.items[0]?.price ?? "", plan);
  const sold = [bought, changed].find((seen) => seen?.access && (plan === undefined || seen.plan !== plan));
  if (!norms.otherPrice)
    norms.whyNoChange =
      "Add a second price with the same interval under gateway_options.prices, if the application sells one.";
  else if (!sold)
    norms.whyNoChange = `A subscriber to ${norms.otherPrice} gets ${bought?.access ? `the same plan, "${excerpt(plan ?? "")}"` : "no access"}, even one who begins with it. So the application doesn't sell it, or never reads the price.`;
  else norms.plans.set(norms.otherPrice, plan === undefined ? undefined : sold.plan);
  if (sold && once && twice && norms.counts)
    norms.otherUnit = combined(twice.counts, only(once.counts, norms.counts.unit), -1);
}

async function learn(context: TestContext): Promise<Lessons> {
  const [{ home }, { draftMs, testing }] = [context.handlers, subscriptionsOf(context)];
  if (!home) throw new Error("Subscribers need a handler.");
  context.settings.onProgress?.("Subscribers: a first signup");
  const billing = { every: { months: 1, ms: 0 }, leadMs: 0, draftMs, retriesMs: testing.retriesMs };
  const norms: Norms = { ...billing, hasTrial: false, signup: {}, plans: new Map(), base: {} };
  const trials = new Trials(context, home, norms);
  const pilot = await meet(trials);
  if (pilot.flaw && !(await findWayThatWorks(trials))) return { trials, pilot, works: false, periods: [] };
  trials.cohorts.newSentinel = () => trials.subscriber({ history: historyOf("subscribe") });

  const paid = (...more: Written[]): Trial => ({ history: historyOf(paying(norms), more) });
  const unpaid: History = norms.hasTrial ? historyOf("subscribe") : [];
  const ofOther: Trial[] = norms.otherPrice
    ? [
        ...[0, 1, 2].map((count) => paid("change_unbilled", ...renewals(count))),
        { ...paid(), terms: { price: norms.otherPrice } },
      ]
    : [];
  // A billing date ahead makes the first, short period a paid one.
  const ofPeriods = [0, 1, 2].map(
    (count): Trial =>
      norms.hasTrial ? paid(...renewals(count)) : { history: historyOf("subscribe", renewals(count)) },
  );
  const outcomes = await trials.play([{ history: unpaid }, ...ofPeriods, ...ofOther]);
  const periods = outcomes.slice(0, 4);
  const after = periods.map(({ seen }) => seen.counts);
  const unit = evenlyRising(after);
  if (Object.keys(unit).length > 0) norms.counts = { unit, after: after.map((each) => only(each, unit)) };
  await learnPlans(trials, periods.slice(1), outcomes.slice(4));
  return { trials, pilot, works: true, periods };
}

/** Once in a run. */
export function lessonsOf(context: TestContext): Promise<Lessons> {
  const lessons =
    learned.get(context) ??
    learn(context).then((all) => {
      context.learnedOfSubscribers = learnedLines(all);
      return all;
    });
  learned.set(context, lessons);
  return lessons;
}

function learnedLines({ trials: { norms }, works }: Lessons): string[] {
  if (!works) return [];
  const gives = Object.entries(norms.counts?.unit ?? {}).map(
    ([name, rise]) => `${name === EFFECTS ? "effects" : name} rises by ${rise}`,
  );
  const days = Math.round(roughPeriodMs(norms) / DAY_MS);
  const length = norms.every.months
    ? `${norms.every.months === 1 ? "a month" : `${norms.every.months} months`}`
    : `${days === 1 ? "a day" : `${days} days`}`;
  return [
    `A subscription's period is ${length}${norms.hasTrial ? `, after a trial of ${formatSpan(norms.leadMs)}` : ""}.`,
    ...(gives.length > 0 ? [`For each paid period, ${gives.join(", and ")}.`] : []),
  ];
}
