// Faults in a period's effects that show only when histories are compared.

import { EFFECTS } from "../../run/subscribers/access-hook.ts";
import type { Lessons } from "../../run/subscribers/learn.ts";
import type { Norms } from "../../run/subscribers/norms.ts";
import { inSentences } from "../../run/subscribers/story.ts";
import type { Outcome } from "../../run/subscribers/trials.ts";
import type { Counts } from "../../verdict/access.ts";
import type { Found } from "./check.ts";

export const tooMany = (outcome: Outcome, what: string, fix: string, verdict: Found["verdict"] = "fail"): Found => ({
  verdict,
  kind: "too-many",
  outcome,
  what: `${inSentences(outcome.subscriber.story.lines)} ${what}`,
  fix,
  consequence: "Subscribers get a period's worth that they haven't paid for.",
  isMended: () => false,
});

export function unevenSignups(outcomes: Outcome[], { periods, trials: { norms } }: Lessons): Found[] {
  const usual = periods[norms.hasTrial ? 0 : 1]?.seen.counts ?? {};
  return outcomes.flatMap((outcome): Found[] => {
    const { seen, flaw, subscriber } = outcome;
    const name = Object.keys(norms.counts?.unit ?? {}).find((each) => seen.counts[each] !== usual[each]);
    if (!name || flaw || subscriber.missed) return [];
    const what = `${inSentences(subscriber.story.lines)} ${name} is ${seen.counts[name]}, and ${usual[name]} when the events come in the usual order.`;
    return [{ verdict: "fail", kind: "other", outcome, what }];
  });
}

/** The first three periods, compared with one another. */
export function periodFindings({ periods, trials: { norms } }: Lessons): Found[] {
  const [, first, second, third] = periods;
  if (!first || !second || !third || periods.some(({ subscriber, seen }) => subscriber.missed || seen.trouble))
    return [];
  const isStated = EFFECTS in first.seen.counts;
  return (isStated ? [EFFECTS] : Object.keys(norms.counts?.unit ?? {})).flatMap((name): Found[] => {
    const [none = 0, one = 0, two = 0, three = 0] = periods.map(({ seen }) => seen.counts[name]);
    const [rise, base] = [three - two, norms.base[name] ?? 0];
    const counts = `${name} is ${none} ${norms.hasTrial ? "in the trial" : "at first"}, and ${one}, ${two} and ${three} after one, two and three paid periods.`;
    const tooFew = (outcome: Outcome, more = ""): Found => ({
      verdict: isStated ? "fail" : "warn",
      kind: "too-few",
      outcome,
      what: `${inSentences(outcome.subscriber.story.lines)} ${counts}${more}`,
      consequence: "Subscribers pay for a period and don't get what comes with it.",
      fix: "Give a period's effects once for each invoice that is paid and whose billing_reason is subscription_create or subscription_cycle. Find its subscriber by the customer, since no other event is sure to have come first.",
      isMended: ({ seen }) => (seen.counts[name] ?? 0) > (outcome.seen.counts[name] ?? 0),
    });
    if (rise <= 0 && two <= one)
      return one > base
        ? [tooFew(second, " If it is a balance that each renewal resets, have app.access count the grants.")]
        : [{ ...tooFew(second, " If a period gives nothing, leave effects out of app.access."), verdict: "warn" }];
    if (two - one !== rise) return [two - one < rise ? tooFew(second) : tooFew(third)];
    if (one === base) return [tooFew(first)];
    if (one - none !== 2 * rise) return [];
    const fix =
      "Give a period's effects in one place: for the paid invoice, under its id. The first period has an invoice too, so the checkout's event has to give nothing.";
    return [
      tooMany(
        first,
        `${counts} So the first counts twice, unless a welcome bonus is worth just one period.`,
        fix,
        isStated ? "fail" : "warn",
      ),
    ];
  });
}

export function changeFindings(
  [before, changed, renewed, back, renewedBack]: Outcome[],
  { otherUnit, counts }: Norms,
): Found[] {
  /** The first count whose rise between the two is wrong, for a period that is worth `unit`. */
  function wrongRise(
    from: Outcome | undefined,
    to: Outcome | undefined,
    unit: Counts = {},
    isWrong: (rise: number, unit: number) => boolean,
  ) {
    if (!from || !to || from.subscriber.missed || to.subscriber.missed) return [];
    const rises = Object.entries(unit).map(([name, worth]) => ({
      name,
      worth,
      outcome: to,
      rise: (to.seen.counts[name] ?? 0) - (from.seen.counts[name] ?? 0),
    }));
    return rises.filter(({ rise, worth }) => worth > 0 && isWrong(rise, worth)).slice(0, 1);
  }
  const short = [
    ...wrongRise(before, renewed, otherUnit, (rise, worth) => rise < worth),
    ...wrongRise(back, renewedBack, counts?.unit, (rise, worth) => rise < worth),
  ];
  return [
    ...wrongRise(before, changed, otherUnit, (rise, worth) => rise >= worth).map(({ name, rise, outcome }) =>
      tooMany(
        outcome,
        `${name} rose by ${rise}, which is a whole period of the new plan.`,
        "An invoice whose billing_reason is subscription_update is a proration. Give no period for it.",
      ),
    ),
    ...short.map(
      ({ name, rise, worth, outcome }): Found => ({
        verdict: "fail",
        kind: "too-few",
        outcome,
        what: `${inSentences(outcome.subscriber.story.lines)} ${name} rose by ${rise} for that renewal, and a period is worth ${worth}.`,
        consequence: "After a change of plan, a subscriber pays for a period and doesn't get what comes with it.",
        fix: "After a change, a renewal's invoice may begin with prorations, and the customer's balance may pay all of it. Go by its line that is no proration, and not by amount_paid.",
        isMended: () => false,
      }),
    ),
  ];
}
