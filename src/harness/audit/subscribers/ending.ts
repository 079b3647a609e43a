// The checks that access ends, or never begins, when nothing is paid.

import { isDeepStrictEqual } from "node:util";
import type { Subscriptions } from "../../../gateways/model/subscriptions.ts";
import { DAY_MS, HOUR_MS } from "../../../shared/time.ts";
import { type History, historyOf, wait } from "../../run/subscribers/history.ts";
import { paying } from "../../run/subscribers/norms.ts";
import { inSentences } from "../../run/subscribers/story.ts";
import type { Outcome } from "../../run/subscribers/trials.ts";
import { afterCancel, either, type Found, has, hasNot, intoPeriod, PAST_GRACE, type SubscriberCheck } from "./check.ts";

const policy = (outcome: Outcome | undefined, when: string) =>
  outcome && !outcome.subscriber.missed
    ? ` ${when} it gives ${outcome.seen.access ? "access" : "none"}, which is its own policy.`
    : "";

/** What the subscriber had before the money went, and no longer has. */
function takenFrom(outcome: Outcome | undefined): string | undefined {
  if (!outcome?.before || outcome.subscriber.current?.status !== "active") return undefined;
  const { before, seen } = outcome;
  const [name] = Object.entries(before.counts).find(([each, count]) => (seen.counts[each] ?? 0) < count) ?? [];
  if (name) return `${name} went from ${before.counts[name]} to ${seen.counts[name]}`;
  return before.access && !seen.access ? "access ended" : undefined;
}

function reversalFindings([refunded, lost, won, open]: Outcome[], canSeeRows: boolean): Found[] {
  const storyOf = ({ subscriber }: Outcome) => inSentences(subscriber.story.lines);
  const ignored = [refunded, lost].flatMap((outcome): Found[] =>
    outcome?.before &&
    isDeepStrictEqual(outcome.before, outcome.seen) &&
    outcome.subscriber.current?.status === "active"
      ? [
          {
            verdict: "warn",
            kind: "other",
            outcome,
            what: `${storyOf(outcome)} Nothing changed for the subscriber${canSeeRows ? ", in app.access or in their rows" : ". If it is only noted in the database, add app.database"}.`,
          },
        ]
      : [],
  );
  const failure = (outcome: Outcome, what: string): Found => ({
    verdict: "fail",
    kind: "other",
    outcome,
    what: `${storyOf(outcome)} ${what}`,
  });
  const isGivenBack = lost?.subscriber.current?.status === "active" && takenFrom(open) && !takenFrom(lost);
  return [
    ...ignored,
    ...(won && !won.flaw && takenFrom(won) ? [failure(won, `Yet ${takenFrom(won)}.`)] : []),
    ...(won?.before?.access && won.subscriber.current?.status === "canceled"
      ? [
          {
            ...failure(
              won,
              "It cancelled the subscription while the dispute was open, and winning doesn't bring that back.",
            ),
            verdict: "warn" as const,
          },
        ]
      : []),
    ...(isGivenBack ? [failure(lost, `While it was open ${takenFrom(open)}, and losing it gave that back.`)] : []),
  ];
}

const cancelledLater = (begun: History, then: History) => ({
  history: historyOf(begun, "cancel_later", then),
  who: "who cancelled with cancel_at_period_end",
});

export function ending({
  testing: { retriesMs, isEndingKnown, types },
}: Subscriptions): Record<"neverPaid" | "dunning" | "cancelLater" | "cancelNow" | "reversal", SubscriberCheck> {
  return {
    neverPaid: {
      id: "never-paid",
      sends: "a checkout that is abandoned, a card that is declined, and a visit to the success page after each",
      sound: "gives no access, and no effects",
      consequence: "Anyone can have the service by starting to subscribe and not paying.",
      fix: "Give access only while the status is active or trialing. A subscription exists before it is paid, as incomplete, and anyone can open the success page.",
      whyNot: ({ startsAtOnce }) => startsAtOnce && "Its trial begins at once, with no first payment.",
      trials: ({ hasTrial }) => [
        hasNot("abandon"),
        hasNot("abandon", "return"),
        hasNot("abandon", wait(2 * DAY_MS)),
        ...(hasTrial
          ? []
          : [
              hasNot("decline"),
              hasNot("decline", "return"),
              hasNot({ do: "decline", order: "reversed" }, wait(2 * DAY_MS)),
            ]),
      ],
      seen: (_, { hasTrial }) => `It gave no access after an abandoned signup${hasTrial ? "" : " or a declined card"}.`,
    },
    dunning: {
      id: "dunning",
      sends: "a renewal that fails at every retry",
      sound: "ends access when the gateway gives up, and gives no effects for that period",
      consequence: "A subscriber whose card has stopped working keeps the service for ever.",
      fix: "End access when the status is canceled or unpaid, and after a limit of your own in past_due. The period moves on before anything is paid, so its end doesn't show a payment.",
      trials: (norms) => [
        hasNot(paying(norms), "fail", "give_up", PAST_GRACE),
        hasNot(paying(norms), "fail", { do: "give_up", order: "reversed" }, PAST_GRACE),
        either(paying(norms), "fail", wait(Math.min(DAY_MS, (retriesMs[0] ?? DAY_MS) / 2))),
        ...(isEndingKnown
          ? []
          : [
              {
                ...either(paying(norms), "fail", "give_up", PAST_GRACE),
                terms: { leavesUnpaid: true },
                isUnjudged: true,
              },
            ]),
      ],
      find: ([, , , unpaid]) =>
        unpaid?.flaw?.kind === "free-access"
          ? [
              {
                verdict: "warn",
                kind: "other",
                outcome: unpaid,
                what: `${inSentences(unpaid.subscriber.story.lines)} Today: unpaid, and has access. That happens only if your account marks a subscription as unpaid. Say what it does in gateway_options.dunning.then.`,
              },
            ]
          : [],
      seen: ([, , retried]) =>
        `It ended access after the last retry.${retriesMs.length > 0 ? policy(retried, "While the retries last") : ""}`,
    },
    cancelLater: {
      id: "cancel-later",
      followsFrom: ["signup", "renewal"],
      sends: "a cancel for the period's end, by cancel_at_period_end and by cancel_at alone, and one that is undone",
      sound: "keeps access until the end that was paid for, and not after",
      consequence: "A subscriber loses days that they paid for, or keeps the service after it has ended.",
      fix: "Keep access until the subscription ends. The end is planned if cancel_at is set or cancel_at_period_end is true, and the portal may set only the first. A cancel can be undone.",
      trials(norms) {
        const begun = [...paying(norms), intoPeriod(norms)];
        const justAfter = historyOf("lapse", wait(2 * HOUR_MS));
        const beforeNews = historyOf({ do: "lapse", without: types.ended }, wait(2 * HOUR_MS));
        return [
          { ...either(begun, "cancel_on_date", justAfter), like: cancelledLater(begun, justAfter) },
          {
            ...either(begun, "cancel_on_date", beforeNews),
            like: cancelledLater(begun, beforeNews),
            isUnjudged: true,
          },
          ...(["cancel_later", "cancel_on_date"] as const).flatMap((cancel) => [
            has(begun, cancel, "near_end"),
            hasNot(begun, cancel, "lapse", PAST_GRACE),
            has(begun, cancel, intoPeriod(norms), "resume", "renew", "near_end"),
          ]),
        ];
      },
      find: ([, unheard]) =>
        unheard?.flaw?.kind === "free-access"
          ? [
              {
                verdict: "warn",
                kind: "other",
                outcome: unheard,
                what: `It misses a cancel that sets only cancel_at. Access then lasts until ${types.ended} arrives, while with cancel_at_period_end it ends on time.`,
              },
            ]
          : [],
      seen: ([justAfter]) =>
        `It kept access to the end, ended it afterwards, and kept it when the cancel was undone.${justAfter?.seen.access ? policy(justAfter, "Just after the end") : ""}`,
    },
    cancelNow: {
      id: "cancel-now",
      sends: "a cancel early in a period, looked at three weeks later",
      sound: "ends access",
      consequence: "Someone whom you have cancelled, and perhaps refunded, keeps the service.",
      fix: "End access at customer.subscription.deleted. Its period's end is still in the future, so go by the status or by ended_at.",
      trials: (norms) => [
        hasNot(paying(norms), intoPeriod(norms), "cancel_now", afterCancel(norms)),
        hasNot(paying(norms), "renew", "cancel_later", "cancel_now", afterCancel(norms)),
      ],
      seen: () => "It ended access.",
    },
    reversal: {
      id: "reversal",
      followsFrom: ["signup", "renewal"],
      sends: "a refund of a period's charge, and disputes that are open, lost and won",
      sound: "does or notes something for the subscriber, and undoes that when the dispute is won",
      consequence: "The money goes back and nobody knows, or a subscriber stays punished for a dispute that you won.",
      fix: "Handle charge.refunded, charge.dispute.created and charge.dispute.closed. Find the subscriber by the charge's customer, or its invoice through invoice payments. A dispute is closed whether it is won or lost, so undo it all only when its status is won.",
      trials(norms) {
        const renewed = [...paying(norms), "renew" as const, intoPeriod(norms)];
        return [
          either(renewed, "refund"),
          either(renewed, "dispute", "lose"),
          either(renewed, "dispute", "win"),
          either(renewed, "dispute"),
        ].map((trial) => ({ ...trial, isNeeded: true }));
      },
      find: (outcomes, { trials }) => reversalFindings(outcomes, trials.rows !== undefined),
      seen: () => "It reacted to a refund and to a lost dispute, and one that was won cost the subscriber nothing.",
    },
  };
}
