// The checks in which an event arrives after what has made it untrue.

import type { Subscriptions } from "../../../gateways/model/subscriptions.ts";
import { DAY_MS, HOUR_MS } from "../../../shared/time.ts";
import { sum } from "../../run/subscribers/calendar.ts";
import { ALL, type Move, type MoveName, wait } from "../../run/subscribers/history.ts";
import { paying } from "../../run/subscribers/norms.ts";
import { afterCancel, either, has, hasNot, intoPeriod, PAST_GRACE, type SubscriberCheck } from "./check.ts";

const late = (name: MoveName): Move => ({ do: name, late: ALL });
/** The oldest comes last. */
const AGAIN: Move = { do: "again", order: "reversed" };

/** The check of repeats has another name beside orders. */
const REPEATS = ["duplicate", "subscriber-duplicate"];

export function lateness({
  testing: { retriesMs, cancelsUnpaid },
}: Subscriptions): Record<"staleEvent" | "resubscribe", SubscriberCheck> {
  return {
    staleEvent: {
      id: "stale-event",
      followsFrom: ["signup", "renewal", "recovery", "cancel-now", "dunning", "plan-change", ...REPEATS],
      sends:
        "the events of a signup, a renewal, a failure, a cancel and a change, held up until after what came next, or sent again",
      sound: "isn't changed by any of them",
      consequence: "One slow or repeated event locks out a subscriber who pays, or lets in one who has left.",
      fix: "Don't store what an event says as the present. Ask the gateway for the subscription as it is now, or keep each object's newest version and let a canceled one stay so.",
      trials(norms) {
        const [paid, soon, ended] = [paying(norms), intoPeriod(norms), afterCancel(norms)];
        const failing = retriesMs.length > 0;
        return [
          ...(failing
            ? [
                has(paid, "fail", "recover", AGAIN, soon),
                has(paid, late("fail"), wait(HOUR_MS), "pay", intoPeriod(norms, 0.6)),
              ]
            : []),
          hasNot(late("subscribe"), wait(HOUR_MS), "cancel_now", norms.hasTrial ? PAST_GRACE : ended),
          hasNot(paid, late("renew"), wait(HOUR_MS), "cancel_now", ended),
          hasNot(paid, soon, "cancel_now", AGAIN, ended),
          hasNot(paid, "near_end", late("cancel_later"), "lapse", PAST_GRACE),
          hasNot(paid, "fail", "give_up", AGAIN, PAST_GRACE),
          has(paid, "near_end", late("cancel_later"), "resume", "renew", "near_end"),
          has(paid, "near_end", "cancel_later", "resume", "renew", AGAIN, "near_end"),
          has(paid, soon, AGAIN, soon),
          has(paid, late("renew"), wait(HOUR_MS), "cancel_later", soon),
          ...(norms.whyNoChange
            ? []
            : [
                has(paid, soon, late("change"), wait(HOUR_MS), "change", soon),
                has(paid, soon, "change", AGAIN, soon),
                has(paid, late("renew"), wait(HOUR_MS), "change", soon),
              ]),
        ];
      },
      seen: (outcomes) => `No late or repeated event changed anything, in ${outcomes.length} histories.`,
    },
    resubscribe: {
      id: "resubscribe",
      followsFrom: ["signup", ...REPEATS],
      sends:
        "a second subscription after the first, and beside it, with the first one's last events arriving afterwards",
      sound: "keeps the new subscription's access",
      consequence: "Someone comes back and pays, and the end of their old subscription locks them out.",
      fix: "Keep each subscription under its own id, and let an event change only the one that it is about.",
      trials(norms) {
        const [paid, soon] = [
          paying(norms),
          wait(Math.min(4 * DAY_MS, (norms.leadMs || Infinity) / 2, intoPeriod(norms, 0.2).for ?? 0)),
        ];
        const toLastRetry = wait(Math.max(HOUR_MS, sum(retriesMs) - (soon.for ?? 0) / 2));
        return [
          has(paid, intoPeriod(norms), "cancel_now", wait(HOUR_MS), "subscribe", soon),
          has(paid, intoPeriod(norms), "cancel_now", wait(HOUR_MS), "subscribe", AGAIN, soon),
          // An application may rightly refuse these, since it takes the old subscription for a live one.
          either(paid, intoPeriod(norms), late("cancel_now"), wait(HOUR_MS), "subscribe", soon),
          either(paid, "cancel_later", "near_end", "subscribe", soon),
          either(paid, "cancel_later", late("lapse"), wait(HOUR_MS), "subscribe", soon),
          ...(cancelsUnpaid
            ? [
                either(paid, "fail", toLastRetry, "subscribe", soon),
                either(paid, "fail", late("give_up"), "subscribe", soon),
              ]
            : []),
        ];
      },
      seen(outcomes) {
        const refused = outcomes.filter(({ subscriber }) => subscriber.missed).length;
        const more =
          refused > 0 ? ` In ${refused} more it sold no second subscription while it knew of the first.` : "";
        return `The new subscription kept its access in ${outcomes.length - refused} histories.${more}`;
      },
    },
  };
}
