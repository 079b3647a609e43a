// The checks that access begins, and goes on, when it is paid for.

import type { Subscriptions } from "../../../gateways/model/subscriptions.ts";
import { DAY_MS } from "../../../shared/time.ts";
import { EFFECTS } from "../../run/subscribers/access-hook.ts";
import { roughPeriodMs, sum } from "../../run/subscribers/calendar.ts";
import { type Move, wait } from "../../run/subscribers/history.ts";
import type { Lessons } from "../../run/subscribers/learn.ts";
import { paying } from "../../run/subscribers/norms.ts";
import { mannerOf } from "../../run/subscribers/story.ts";
import { told } from "../../run/subscribers/trials.ts";
import { either, type Found, has, hasNot, intoPeriod, PAST_GRACE, type SubscriberCheck } from "./check.ts";
import { changeFindings, periodFindings, tooMany, unevenSignups } from "./counts.ts";

const RACES = 4;

function pilotFindings({ pilot, works, trials: { norms } }: Lessons): Found[] {
  if (!pilot.flaw) return [];
  const found = { verdict: "fail", kind: pilot.flaw.kind, outcome: pilot } as const;
  if (!works)
    return [
      {
        ...found,
        what: told(pilot),
        fix: `See what the handler answered and logged. Check that it has the secret in HOOKLADDER_SECRET, that it knows the price, ${norms.hasTrial ? "that it lets in a subscription that is trialing, " : ""}and that app.access asks about this subscriber.`,
      },
    ];
  if (norms.signup.manner)
    return [{ ...found, what: `${told(pilot)} It gives access only with ${mannerOf(norms.signup.manner)}.` }];
  return [
    {
      ...found,
      what: `${told(pilot)} It has access only after opening the success page.`,
      fix: "Give access from the webhook too. A buyer may close the tab before the success page.",
    },
  ];
}

export function giving({
  testing: { types, retriesMs },
}: Subscriptions): Record<"signup" | "renewal" | "recovery" | "trial" | "planChange", SubscriberCheck> {
  const manners: Omit<Move, "do">[] = [
    { order: "reversed" },
    ...types.signup.flatMap((type) => [{ first: type }, { last: type }]),
    { order: "reversed", last: types.checkoutDone },
    ...Array.from({ length: RACES }, () => ({ order: "together" as const })),
  ];
  return {
    signup: {
      id: "signup",
      sends: "a signup's events in order, in reverse, with each main one first and last, and all at once",
      sound: "gives access, and the same effects, every time",
      consequence: "Someone pays and gets nothing, or gets it twice, depending on which event wins the race.",
      fix: "Let each event stand alone. Find the subscriber by the customer's id, stored before the checkout opens, and ask the gateway for the subscription as it is now. Events of one second can't be ordered by their dates.",
      // In the one order that works, if there is only one, the others have nothing more to show.
      trials: ({ signup }) => (signup.manner ? [] : manners.map((manner) => has({ do: "subscribe", ...manner }))),
      find: (outcomes, lessons) => [...pilotFindings(lessons), ...unevenSignups(outcomes, lessons)],
      seen: (outcomes) => `It gave access in each of ${outcomes.length + 1} deliveries of a signup.`,
    },
    renewal: {
      id: "renewal",
      followsFrom: ["signup"],
      sends: "three periods, each looked at a day before its end, and a renewal's events out of order",
      sound: "keeps access, with one period's effects for each",
      consequence: "Subscribers who pay are locked out a month after the release, or get a period's worth twice.",
      fix: "Take the end of what was paid for from the subscription's items, or from the invoice's line. The invoice's own period_end is the end of the period before. Give a period's effects once, under the invoice's id.",
      trials: (norms) => [
        ...[[], ["renew"], ["renew", "renew"]].map((renewals) => has(paying(norms), renewals as "renew"[], "near_end")),
        ...(["reversed", "together"] as const).map((order) => has(paying(norms), { do: "renew", order }, "near_end")),
        ...[...types.paid, undefined].map((without) => ({
          ...either(paying(norms), { do: "renew", without }),
          isUnjudged: true,
        })),
      ],
      untried: ({ trials: { norms, rows } }) =>
        norms.counts || EFFECTS in norms.base
          ? []
          : [
              {
                id: "effects of a period",
                needs: "effects",
                how: `If a period gives something, such as credits, have app.access count it as "effects"${rows ? ". Nothing in app.database rises with each renewal" : ", or add app.database"}.`,
              },
            ],
      find(outcomes, lessons) {
        const [withoutOne, withoutOther, withBoth] = outcomes.slice(-3);
        const doubled = Object.entries(lessons.trials.norms.counts?.unit ?? {}).find(([name, rise]) =>
          [withoutOne, withoutOther].every(
            (each) => (withBoth?.seen.counts[name] ?? 0) - (each?.seen.counts[name] ?? 0) === rise / 2,
          ),
        );
        const what = `${doubled?.[0]} rose by ${doubled?.[1]}: half for ${types.paid[0]}, and half for ${types.paid[1]}.`;
        return [
          ...periodFindings(lessons),
          ...(doubled && withBoth
            ? [
                tooMany(
                  withBoth,
                  what,
                  "Both events tell of the same payment. Give a period's effects once, under the invoice's id.",
                ),
              ]
            : []),
        ];
      },
      seen: (_, { counts }) =>
        `It kept access through three periods${counts ? ", with one period's effects for each" : ""}.`,
    },
    recovery: {
      id: "recovery",
      followsFrom: ["signup", "renewal"],
      sends: "a renewal that fails and is then paid, by a retry or by the buyer",
      sound: "gives access again, with that period's effects",
      consequence: "A subscriber whose card fails once pays a few days later, and stays locked out.",
      fix: "A failed payment isn't the end: the gateway retries for days. Whatever you do at the failure, undo it when the subscription is active again.",
      whyNot: () => retriesMs.length === 0 && "gateway_options.dunning has no retries.",
      trials: (norms) => [
        has(paying(norms), "fail", "recover", intoPeriod(norms)),
        has(paying(norms), "fail", { do: "recover", order: "reversed" }, intoPeriod(norms)),
        has(paying(norms), "fail", "pay", "near_end"),
        // Paid late, so that two periods may be paid for in one calendar month.
        ...[0.1, 0.6].map((share) =>
          has(
            paying(norms),
            "fail",
            wait(Math.min(sum(retriesMs), roughPeriodMs(norms)) * 0.95),
            "pay",
            "renew",
            intoPeriod(norms, share),
          ),
        ),
      ],
      find: ([first]) =>
        first?.subscriber.current?.status === "canceled"
          ? [
              {
                verdict: "warn",
                kind: "other",
                outcome: first,
                what: "It cancels the subscription at the first failed payment, so no retry can win it back.",
              },
            ]
          : [],
      seen: () => "It gave access again once a failed renewal was paid.",
    },
    trial: {
      id: "trial",
      followsFrom: ["signup", "dunning"],
      sends: "a trial that is running, one that is paid, one that isn't, and one that is cancelled",
      sound: "gives access in it, keeps it when it is paid, and ends it when it isn't",
      consequence: "A trial locks people out, or never ends.",
      fix: "Give access while the status is trialing or active, and at no other. A trial's checkout has the payment_status no_payment_required.",
      whyNot: ({ hasTrial }) => !hasTrial && "It offers no trial.",
      trials: ({ leadMs }) => [
        has("subscribe", wait(leadMs - Math.min(DAY_MS, leadMs / 8))),
        has("subscribe", "renew", "near_end"),
        hasNot("subscribe", "fail", "give_up", PAST_GRACE),
        hasNot("subscribe", "cancel_later", "lapse", PAST_GRACE),
      ],
      seen: () => "It gave access in the trial and once that was paid, and ended it otherwise.",
    },
    planChange: {
      id: "plan-change",
      followsFrom: ["signup", "renewal"],
      sends: "a change to another price, with and without a proration's invoice, a renewal after it, and a change back",
      sound: "shows the new plan, and takes a proration for no new period",
      consequence: "A subscriber pays for one plan and has another, or gets a period's worth at every change.",
      fix: "Take the plan from the subscription's items at every update, and not from the checkout's metadata or a proration's first line. An invoice whose billing_reason is subscription_update buys no period.",
      untried: ({ trials: { norms } }) =>
        norms.whyNoChange
          ? [{ id: "plan-change", needs: "another price", how: norms.whyNoChange }]
          : [...norms.plans.values()].includes(undefined)
            ? [{ id: "the plan after a change", needs: "plan", how: 'Have app.access give "plan" too.' }]
            : [],
      trials: (norms) => {
        const begun = [...paying(norms), intoPeriod(norms, 0.3)];
        return [
          has(begun),
          has(begun, "change", intoPeriod(norms)),
          has(begun, "change_unbilled", "renew", "near_end"),
          has(begun, "change", intoPeriod(norms), "change", "near_end"),
          // What the change back has credited pays for this renewal.
          has(begun, "change", intoPeriod(norms), "change", "renew", intoPeriod(norms)),
          has(begun, { do: "change", order: "reversed" }, "near_end"),
          has(begun, "change_unbilled", intoPeriod(norms)),
        ];
      },
      find: (outcomes, { trials }) => changeFindings(outcomes, trials.norms),
      seen: (_, { plans, otherPrice = "", otherUnit }) =>
        `It ${plans.get(otherPrice) === undefined ? "kept access" : "showed the new plan"} after a change to ${otherPrice}${otherUnit ? ", and gave no period for the proration" : ""}.`,
    },
  };
}
