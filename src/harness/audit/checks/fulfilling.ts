// Signed events whose danger lies in what the handler does with them.
import type { Gateway } from "../../../gateways/gateway.ts";
import { backdatedMs } from "../../../gateways/signing/signer.ts";
import type { Tree } from "../../../shared/paths.ts";
import { atEach } from "../../../shared/paths.ts";
import { SECOND_MS } from "../../../shared/time.ts";
import type { Check } from "../check.ts";
import { dataPathOf, edited, retriesOf, withoutAmount } from "./fairness.ts";

const COPIES = 10;
const REPAIR_MS = 30 * SECOND_MS;
/** A pool may need a few tries to notice that its database is back, and the provider would give it six. */
const RETRY_GAPS_MS = [0, SECOND_MS / 2, SECOND_MS, 2 * SECOND_MS];

export function fulfilling(gateway: Gateway): Check[] {
  const { title, shape, format, signer, outcomeTypes } = gateway;
  const { idHeaders } = signer.traits;
  const unpaid = (["expired", "failed"] as const).filter((outcome) => outcomeTypes[outcome]);
  /** A real retry never has the same timestamp as the attempt before. */
  const earlierBy = (seconds: number) => ({ skewMs: backdatedMs(signer, 0, seconds) });
  return [
    {
      id: "duplicate",
      sends: `the same event again${idHeaders[0] ? `; then with only \`${idHeaders[0]}\` changed` : ""}`,
      sound: `answers 2xx${idHeaders[0] ? " (a 4xx will do for the changed one)" : ""}, with one effect`,
      consequence: `Delivery is at least once, so an order is shipped twice, or a refused duplicate is ${retriesOf(gateway)}.`,
      fix: "Store an id that the signature covers under a UNIQUE constraint. When it is already there, do nothing and answer 2xx.",
      passesOnEffects: true,
      async run(trial) {
        const order = await trial.session.order();
        const event = await order.settle();
        await trial.send("a real paid event", "accepted", event, earlierBy(2));
        let last = await trial.send("the same event again", "accepted", event, earlierBy(1));
        if (idHeaders[0]) {
          const otherId = gateway.ids.event.make();
          const headers = Object.fromEntries(idHeaders.map((name) => [name, otherId]));
          last = await trial.send(
            `the same event three times, the last with another ${idHeaders[0]}`,
            "no_error",
            event,
            { headers },
          );
        }
        trial.expectEffects(order, 1, last);
      },
    },
    {
      id: "concurrent-duplicate",
      followsFrom: ["duplicate"],
      sends: `${COPIES} copies at the same moment`,
      sound: "has one effect",
      consequence: "A retry that overlaps a slow first attempt ships the order twice.",
      fix: "Don't look the id up and then insert it. Insert first, under a UNIQUE constraint, and let the database pick the winner.",
      needs: ["probe"],
      passesOnEffects: true,
      async run(trial) {
        const order = await trial.session.order();
        const event = await order.settle();
        const label = `${COPIES} copies at the same moment`;
        const copies = await Promise.all(
          Array.from({ length: COPIES }, (_, index) =>
            trial.send(label, "anything", event, { ...earlierBy(1 + index), mayBeLimited: true }),
          ),
        );
        // A slow single worker still has copies queued, and the next check mustn't be blamed for the wait.
        if (copies.some(({ answer }) => answer.error?.code === "timeout"))
          await trial.session.rig.sendPatiently(trial.session.handler, COPIES);
        // Refusing every copy is safe too, as long as the retry is taken.
        const accepted =
          copies.find(({ answer }) => answer.acknowledged) ??
          (await trial.send(`a retry after ${label}`, "accepted", event));
        trial.expectEffects(order, 1, accepted);
        trial.note = `A race was not seen in ${COPIES} copies. A single-worker dev server takes them in turn and can't show one, so also try the server that you deploy.`;
      },
    },
    {
      id: "wrong-amount",
      sends: "a paid event for half of the order's amount",
      sound: "has no effect",
      consequence: "A small payment that carries a big order's id buys that order.",
      fix: `Compare ${shape.amountPaths[0]} with the order's own amount before you fulfil.`,
      notApplicable: withoutAmount(gateway),
      needs: ["new_order", "probe"],
      passesOnEffects: true,
      async run(trial) {
        const order = await trial.session.order();
        const paid = Math.floor(order.amount / 2);
        if (paid === 0) trial.skipped = "The order's amount is 1, so nothing less can be paid.";
        else
          trial.expectEffects(
            order,
            0,
            await trial.send(
              `${paid} paid for an order of ${order.amount}`,
              "anything",
              await order.settle("succeeded", paid),
            ),
          );
      },
    },
    {
      id: "not-paid",
      sends: unpaid.map((outcome) => `\`${outcomeTypes[outcome]}\``).join(" and "),
      sound: "answers 2xx, with no effect",
      consequence: `An order that nobody paid for is shipped, or the event is ${retriesOf(gateway)} for nothing.`,
      fix: `Fulfil only on ${outcomeTypes.succeeded}, and answer 2xx to the others.`,
      notApplicable: unpaid.length === 0 && `${title} sends an event only when a payment is paid.`,
      passesOnEffects: true,
      async run(trial) {
        for (const outcome of unpaid) {
          const order = await trial.session.order();
          trial.expectEffects(
            order,
            0,
            await trial.send(`${outcomeTypes[outcome]}`, "accepted", await order.settle(outcome)),
          );
        }
      },
    },
    {
      id: "event-order",
      sends: "paid after expired, and expired after paid",
      sound: "fulfils once in both",
      consequence: "A buyer who pays at the last moment gets nothing, or a paid order is cancelled.",
      fix: "Let paid win in either order: fulfil an expired order that is paid, and never expire a paid one.",
      notApplicable: !outcomeTypes.expired && `${title} sends no event when a payment expires.`,
      passesOnEffects: true,
      async run(trial) {
        const sending = { explainedBy: "not-paid" };
        const late = await trial.session.order();
        await trial.send(`${outcomeTypes.expired}`, "accepted", await late.settle("expired"), sending);
        trial.expectEffects(
          late,
          1,
          await trial.send("paid after expired", "accepted", await late.settle()),
          "not-paid",
        );

        const overtaken = await trial.session.order();
        await trial.send("a real paid event", "accepted", await overtaken.settle());
        trial.expectEffects(
          overtaken,
          1,
          await trial.send("expired after paid", "accepted", overtaken.invent("expired"), sending),
          "not-paid",
        );
      },
    },
    {
      id: "broken-payload",
      sends: "signed bodies with cut-off JSON, missing fields and wrong types",
      sound: "answers no 5xx, and has no effect",
      consequence: `A damaged event throws and is ${retriesOf(gateway)}, or is taken for a payment.`,
      fix: "Catch the parse error, validate the fields that you use, and answer 400 when they aren't right.",
      notApplicable: format.name !== "json" && withoutAmount(gateway),
      phase: "junk",
      async run(trial) {
        // The payment stays pending, so a handler that asks the provider has no reason to fulfil it either.
        const order = await trial.session.order();
        const send = (label: string, values: Tree) =>
          trial.send(label, "no_error", edited(order.invent("succeeded"), values));
        const data = dataPathOf(gateway);
        if (format.name === "json") {
          const event = order.invent("succeeded");
          await trial.send("cut-off JSON", "no_error", event, { body: format.encode(event.payload).slice(0, -20) });
        }
        if (data) {
          await send(`a paid event without ${data}`, { [data]: undefined });
          await send(`a paid event whose ${data} is text`, { [data]: "paid" });
        }
        if (!withoutAmount(gateway)) {
          await send("a paid event without an amount", atEach(shape.amountPaths, undefined));
          await send("paid events with no amount, and with text for one", atEach(shape.amountPaths, "all of it"));
        }
        const last = trial.exchanges.at(-1);
        if (last) trial.expectEffects(order, 0, last, "wrong-amount");
      },
    },
    {
      id: "dependency-down",
      sends: "an event between `--break` and `--repair`, and again afterwards if it was refused",
      sound: "has one effect: it neither acknowledges what it didn't store, nor takes the retry for a duplicate",
      consequence: "A payment that arrives while your database is down is lost for good.",
      fix: "Answer 5xx unless the event is stored. Mark its id as seen in the same transaction as the work, never before it.",
      needs: ["break", "probe"],
      passesOnEffects: true,
      phase: "outage",
      async run(trial) {
        const { session } = trial;
        const { rig } = session;
        const order = await session.order();
        const event = await order.settle();
        const sendDuringBreak = async () => {
          await rig.outage.break();
          const exchange = await trial.send("a paid event during the break", "anything", event, {
            mayBeDown: true,
            ...earlierBy(1),
          });
          // Work that is put off until after the answer has to meet the break too.
          if (exchange.answer.acknowledged) await rig.waiting.sleep(rig.effects?.workMs ?? 0);
          return exchange;
        };
        let last = await sendDuringBreak();
        await rig.heal();
        const wasAcknowledged = last.answer.acknowledged;
        if (await rig.whyGone(session.handler, REPAIR_MS)) {
          trial.skipped = "The handler wasn't listening after --repair. If it needs longer to start, raise --wait.";
          return;
        }
        if (wasAcknowledged)
          trial.note =
            "It acknowledged during the break and fulfilled once. That proves nothing unless --break really broke something.";
        for (const [index, gapMs] of RETRY_GAPS_MS.entries()) {
          if (last.answer.acknowledged) break;
          await rig.waiting.sleep(gapMs);
          last = await trial.send(
            "the retry after the repair",
            index === RETRY_GAPS_MS.length - 1 ? "accepted" : "anything",
            event,
          );
        }
        trial.expectEffects(order, 1, last);
      },
    },
  ];
}
