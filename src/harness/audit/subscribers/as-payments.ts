// The audit's checks of signatures, repeats, outages and crashes, with a signup as the payment.

import type { Gateway } from "../../../gateways/gateway.ts";
import { isClientError } from "../../../shared/status-codes.ts";
import { SECOND_MS } from "../../../shared/time.ts";
import type { CrashPlan } from "../../faults/kill.ts";
import type { RoundFault } from "../../run/subscribers/cohort.ts";
import type { Move } from "../../run/subscribers/history.ts";
import type { Lessons } from "../../run/subscribers/learn.ts";
import { type Norms, paying } from "../../run/subscribers/norms.ts";
import type { Outcome } from "../../run/subscribers/trials.ts";
import { answered } from "../../verdict/answers.ts";
import { checksFor } from "../checks/all.ts";
import { LOCK_MS } from "../checks/fairness.ts";
import { afterCancel, type Found, has, hasNot, intoPeriod, type SubscriberCheck } from "./check.ts";

type Own = Pick<SubscriberCheck, "trials" | "seen" | "find" | "needs" | "faults" | "followsFrom">;

const CRASHES: CrashPlan[] = [
  { when: "answered", afterMs: 0 },
  { when: "sent", afterMs: 8 },
];

function unrefused([outcome]: Outcome[], { trials }: Lessons): Found[] {
  const forgeries = outcome?.subscriber.mailbox.sent.filter(({ tampering }) => tampering) ?? [];
  const answer = forgeries.find(({ sent }) => !isClientError(sent?.answer.status ?? null))?.sent?.answer;
  // It need not read the signature at all if it goes by the gateway's own word.
  if (!outcome || !answer || outcome.flaw || (answer.acknowledged && trials.cohorts.asksGateway)) return [];
  const consequence = answer.acknowledged
    ? "With a wrong secret, real events would be acknowledged and dropped in the same way."
    : "Anyone can fill your error tracker, and a real fault is lost among the forgeries.";
  return [
    {
      verdict: "warn",
      kind: "other",
      outcome,
      what: `A forged event changed no access, but it ${answered(answer)}, not 4xx.`,
      consequence,
      fix: "Answer a forgery with a 4xx, such as 400.",
    },
  ];
}

const forging = (forged: Move["forged"]): Own => ({
  followsFrom: forged === "wrong-secret" ? [] : ["wrong-secret"],
  trials: ({ startsAtOnce }) => [
    startsAtOnce ? has("subscribe", { do: "cancel_now", forged }) : hasNot({ do: "subscribe", forged }),
  ],
  find: unrefused,
  seen: (_, { startsAtOnce }) =>
    startsAtOnce ? "A forged cancel ended no access." : "A forged signup gave no access.",
});

/** A signup, a renewal and a cancel, each with its events delivered in that way. */
const eachMoment = (manner: Omit<Move, "do">) => (norms: Norms) => [
  has({ do: "subscribe", ...manner }),
  has(paying(norms), { do: "renew", ...manner }, "near_end"),
  hasNot(paying(norms), intoPeriod(norms), { do: "cancel_now", ...manner }, afterCancel(norms)),
];

const once =
  (how: string) =>
  (_: Outcome[], { counts }: Norms) =>
    `A signup, a renewal and a cancel took effect${counts ? " once" : ""}, ${how}.${counts ? "" : " Effects were not counted."}`;

const EARLIER = ["signup", "renewal", "cancel-now"];
const underFault = (inFault: string, needs: Own["needs"], faults: Own["faults"]): Own => ({
  followsFrom: EARLIER,
  needs,
  faults,
  trials: eachMoment({ inFault }),
  seen: once(`with their events ${inFault}`),
});

/** Long enough for work that is put off until after the answer to meet the outage too. */
const outageMs = ({ trials }: Lessons) => 2 * trials.cohorts.delayMs + 100;

const OWN: Record<string, Own> = {
  unsigned: forging("unsigned"),
  "wrong-secret": forging("wrong-secret"),
  tampered: forging("tampered"),
  stale: forging("stale"),
  duplicate: {
    followsFrom: EARLIER,
    trials: eachMoment({ copies: "twice" }),
    seen: once("with every event sent twice"),
  },
  "concurrent-duplicate": {
    followsFrom: [...EARLIER, "duplicate"],
    trials: eachMoment({ copies: "together" }),
    seen: once("with three copies of every event at once"),
  },
  "dependency-down": underFault(
    "sent while its database was down",
    ["break"],
    ({ faults, waiting, settings, environment }, lessons, lack) => [
      async (deliver) => {
        await faults.outage.apply();
        const answers = await deliver(faults.isOutageALock ? LOCK_MS : undefined);
        const isKept = answers.every(({ acknowledged }) => acknowledged);
        // Work that it has put off has to outwait its busy timeout, or it would simply go on afterwards.
        if (isKept) await waiting.sleep(faults.isOutageALock ? LOCK_MS : outageMs(lessons));
        await faults.heal();
        if (faults.isOutageALock && answers.some(({ error }) => error?.code === "timeout")) lack("busy timeout");
        else if (!faults.isOutageALock && !settings.app.break && !environment.relay?.roundTrips) lack("relay");
      },
    ],
  ),
  "provider-down": underFault("sent while the gateway's API answered 503", [], ({ faults, waiting }, lessons) => [
    async (deliver) => {
      await faults.api.apply({ kind: "status" });
      const answers = await deliver();
      // An SDK tries again by itself for a second or two.
      const isPutOff = lessons.trials.cohorts.delayMs > 0 && answers.every(({ acknowledged }) => acknowledged);
      await waiting.sleep(outageMs(lessons) + (isPutOff ? 2 * SECOND_MS : 0));
      await faults.api.undo();
    },
  ]),
  "duplicate-after-restart": {
    followsFrom: [...EARLIER, "duplicate", "stale-event"],
    needs: ["start"],
    trials: (norms) => [has(paying(norms), "renew", { do: "again", inFault: "after a restart" })],
    faults: ({ app, faults }) => [
      async (deliver) => {
        await app?.stop();
        await faults.heal();
        await deliver();
      },
    ],
    seen: (_, { counts }) =>
      `A renewal's events changed nothing when they came again after a restart.${counts ? "" : " Effects were not counted."}`,
  },
  "crash-after-ack": underFault("answered just before a crash", ["start"], ({ faults }) => [
    async (deliver) => {
      await deliver();
      await faults.kill.apply();
      await faults.heal();
    },
  ]),
  "crash-mid-request": underFault("cut off by a crash", ["start"], ({ faults }) =>
    CRASHES.map(
      (plan): RoundFault =>
        async (deliver) => {
          faults.kill.arm(plan);
          await deliver();
          await faults.heal();
        },
    ),
  ),
};

export const asPayments = (gateway: Gateway): SubscriberCheck[] =>
  checksFor(gateway).flatMap(({ id, group, sends, sound, consequence, fix, weight }) => {
    const own = OWN[id];
    return own ? [{ id, group, sends, sound, consequence, fix, weight, ...own }] : [];
  });

/** For an application that has orders too. Those have shown how it takes a forgery. */
export function besideOrders(gateway: Gateway): SubscriberCheck[] {
  const named = (id: string) => (id in OWN ? `subscriber-${id}` : id);
  return asPayments(gateway)
    .filter(({ find }) => find !== unrefused)
    .map((check) => ({ ...check, id: named(check.id), followsFrom: check.followsFrom?.map(named) }));
}
