// The steps about subscriptions.

import { lessonsOf } from "../run/subscribers/learn.ts";
import { told } from "../run/subscribers/trials.ts";
import type { Judgement } from "./result.ts";
import type { Actions } from "./schema.ts";
import type { ScenarioState } from "./state.ts";

const idOf = (play: ScenarioState, { subscription }: { subscription: string }) =>
  play.subscriptions.get(subscription) ?? subscription;

export const subscriptionSteps = {
  async subscribe(play: ScenarioState, { as, ...given }: Actions["subscribe"]) {
    play.subscriptions.set(as, (await play.sim.subscriptions.create({ mode: play.usualMode, ...given })).id);
  },
  renew: (play: ScenarioState, given: Actions["renew"]) => play.sim.subscriptions.renew(idOf(play, given)),
  fail_renewal: (play: ScenarioState, given: Actions["fail_renewal"]) =>
    play.sim.subscriptions.failNext(idOf(play, given), { times: given.times }),
  pay_subscription: (play: ScenarioState, given: Actions["pay_subscription"]) =>
    play.sim.subscriptions.pay(idOf(play, given)),
  change_subscription: (play: ScenarioState, { subscription, ...change }: Actions["change_subscription"]) =>
    play.sim.subscriptions.change(idOf(play, { subscription }), change),
  cancel_subscription: (play: ScenarioState, given: Actions["cancel_subscription"]) =>
    play.sim.subscriptions.cancel(idOf(play, given), { at: given.at }),
  resume_subscription: (play: ScenarioState, given: Actions["resume_subscription"]) =>
    play.sim.subscriptions.resume(idOf(play, given)),
};

export async function judgeSubscriber(
  { context }: ScenarioState,
  history: Actions["subscriber"],
): Promise<Judgement & { title: string }> {
  const title = `subscriber: ${history.map((move) => move.do).join(", ")}`;
  const { trials, works, pilot } = await lessonsOf(context);
  const [outcome = pilot] = works ? await trials.play([{ history }]) : [];
  // A subscriber may have moved a total that orders move too.
  await context.learning?.ledger.open();
  if (outcome.flaw) return { title, verdict: "fail", harm: outcome.flaw.kind, message: told(outcome) };
  const doubt =
    outcome.subscriber.missed ??
    outcome.seen.trouble ??
    (trials.cohorts.isStuck && "A later plain signup never got access.");
  if (doubt) return { title, verdict: "skip", message: doubt };
  const isOpen = outcome.owed.access === undefined && !outcome.owed.most;
  return isOpen
    ? { title, verdict: "skip", message: "Access is the application's policy at the end of this history." }
    : { title, verdict: "pass" };
}

export async function judgeSubscription(
  play: ScenarioState,
  given: Actions["expect_subscription"],
): Promise<Judgement & { title: string }> {
  const { subscription, ...wanted } = given;
  const { status, items, invoices } = await play.sim.subscriptions.get(idOf(play, given));
  const found = {
    status,
    price: items[0]?.price,
    paid_invoices: invoices.filter((each) => each.status === "paid").length,
  };
  const compared = Object.entries(wanted).map(([key, expected]) => ({
    key,
    expected,
    actual: found[key as keyof typeof wanted],
  }));
  const title = `${subscription}: ${compared.map(({ key, expected }) => `${key} ${expected}`).join(", ")}`;
  const wrong = compared.filter(({ expected, actual }) => expected !== actual);
  if (!wrong[0]) return { title, verdict: "pass" };
  const message = wrong.map(({ key, expected, actual }) => `${key}: expected ${expected}, actual ${actual}`).join("; ");
  return { title, verdict: "fail", message, expected: wrong[0].expected, actual: wrong[0].actual };
}
