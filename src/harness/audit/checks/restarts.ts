// Checks that kill the application. They need one that Hookladder starts.

import type { Gateway } from "../../../gateways/gateway.ts";
import { counted } from "../../../shared/text.ts";

import type { TestContext } from "../../run/context.ts";
import { depthOf } from "../../run/depth.ts";
import { Dice } from "../../run/dice.ts";
import type { Check } from "../check.ts";
import { betweenCommits } from "../kills/commits.ts";
import { afterAnswer, amidJobs, atFirstWrite, atRest, inOutage, type Kill } from "../kills/moments.ts";
import { earlierBy } from "./fairness.ts";
import { CROWD } from "./repeating.ts";

const OUTLIVES_A_START = {
  consequence: "A buyer who is at the checkout during a deploy pays for nothing.",
  fix: "Keep pending orders across a start. The gateway still takes their payment.",
};

const AFTER_ACK = "crash-after-ack";
const MID_REQUEST = "crash-mid-request";
const KILLS_AFTER_ACK = 3;

/** One is at an answer. The others go where the application does its work, and a worker's come first, while it catches up. */
function killsFor({ settings, effects }: TestContext): Kill[] {
  const dice = new Dice(1);
  const hasWorker = Boolean(effects?.delayMs);
  const aimed = hasWorker
    ? [atFirstWrite, amidJobs, afterAnswer(0)]
    : [
        afterAnswer(0),
        betweenCommits(() => 1, afterAnswer(0.35)),
        betweenCommits((gaps) => (gaps > 1 ? gaps : 0), afterAnswer(0.7)),
      ];
  const drawn = () => {
    const inStream = afterAnswer(dice.between(0, 19) / 20);
    const anyGap = (gaps: number) => dice.between(1, Math.max(1, gaps));
    return dice.of([inStream, hasWorker ? amidJobs : betweenCommits(anyGap, inStream)]);
  };
  return [...aimed, ...Array.from({ length: depthOf(settings).kills - aimed.length }, drawn)];
}

/** It costs a start, so it is only for an application that `dependency-down` has seen keep an event through a break. */
const outageKills = ({ known }: TestContext): Kill[] =>
  known.keepsEventsInOutage && !known.failed.has("dependency-down") ? [inOutage(afterAnswer(0))] : [];

export function restarts(gateway: Gateway): Check[] {
  const common: Partial<Check> = {
    needs: ["start", "probe"],
    isOptional: true,
    passesOnEffects: true,
    phase: "kills",
    disturbs: true,
  };
  return [
    {
      ...common,
      id: "duplicate-after-restart",
      followsFrom: ["duplicate"],
      sends: "an event, and after a kill and a start the same event again, and the payment of an order from before",
      sound: "fulfils each once",
      consequence: "A retry that comes after a deploy ships the order twice.",
      fix: "Keep the ids that you have seen in the database, not in memory.",
      async run(check) {
        const { session } = check;
        const [order, waiting] = [await session.order(), await session.order()];
        const event = await order.settle();
        await check.send("a real paid event", "accepted", event, earlierBy(gateway, 1));

        async function after(): Promise<void> {
          const again = await check.send("the same event after a restart", "accepted", event, {
            explainedBy: "duplicate",
          });

          check.expectOrder(order, ["paid"], again);
          const label = "the payment of an order from before a restart";
          const late = await check.send(label, "accepted", await waiting.settle());
          check.expectOrder(waiting, ["paid"], late, { advice: OUTLIVES_A_START });
        }
        return { kills: [atRest], settled: [order], after };
      },
    },
    {
      ...common,
      id: AFTER_ACK,
      followsFrom: [CROWD],
      sends: "an event, and kills the application the moment that it answers",
      sound: "has fulfilled it after a start",
      consequence:
        "The gateway never sends an acknowledged event again, so a crash or a deploy loses the payment for good.",
      fix: "Commit the event, or the work, before you answer. At start-up, take up what is stored and not done.",
      async run(check) {
        return {
          kills: [...Array(KILLS_AFTER_ACK).fill(afterAnswer(0)), ...outageKills(check.context)],
          async after(deliveries) {
            const answered = deliveries.filter(
              ({ isAtAnswer, exchange }) => isAtAnswer && exchange.answer.acknowledged,
            );
            for (const { order, exchange } of answered)
              check.expectOrder(order, ["paid"], {
                ...exchange,
                label: `a paid event${exchange.label.includes("break") ? " during a break" : ""}, with a kill just after its answer`,
              });
            if (outageKills(check.context).length > 0) check.goesWith = ["dependency-down"];
            if (answered.length === 0) check.skipped = "It had acknowledged none of the events before the kill.";
            check.note = "It was killed the moment that it answered.";
          },
        };
      },
    },
    {
      ...common,
      id: MID_REQUEST,
      followsFrom: ["duplicate", "duplicate-after-restart", CROWD],
      sends:
        "events, kills the application at many moments of its work on them, and retries those that weren't answered",
      sound: "fulfils each once",
      consequence: "A crash or a deploy in mid-request loses the payment, or ships it twice.",
      fix: "Mark the event as seen and do the work in one transaction, so that a crash leaves both or neither. A worker has to take up again a job that was running at the crash.",
      async run(check) {
        return {
          kills: [...killsFor(check.context), ...(check.session.runs.has(AFTER_ACK) ? outageKills(check.context) : [])],
          async after(deliveries, kills) {
            for (const { order, exchange, last } of deliveries)
              check.expectOrder(order, ["paid"], last, {
                explainedBy: exchange.answer.acknowledged ? AFTER_ACK : undefined,
              });
            const cut = deliveries.filter(({ exchange }) => exchange.answer.error?.code === "connection_reset");
            const missed = check.note ?? "A very short gap can be missed.";
            check.note = `${kills} kills cut ${counted(cut.length, "request")}. ${missed}`;
          },
        };
      },
    },
  ];
}
