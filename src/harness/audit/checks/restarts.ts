// Checks that kill the application, or start it otherwise. They need one that Hookladder starts.

import type { Gateway } from "../../../gateways/gateway.ts";
import { codeOf } from "../../../shared/errors.ts";
import { counted } from "../../../shared/text.ts";
import { SECOND_MS } from "../../../shared/time.ts";
import { pause, stopwatchMs } from "../../../shared/timers.ts";
import { awaitingEffect } from "../../observe/effects.ts";
import type { Parts } from "../../run/context.ts";
import type { OpenOrder } from "../../run/orders.ts";
import { sendPatiently } from "../../run/starting.ts";
import { effectsOf, isFulfilled } from "../../verdict/judge.ts";
import type { Check } from "../check.ts";
import { type CheckRun, type SendOptions, underStrain } from "../check-run.ts";
import type { Session } from "../session.ts";
import { earlierBy } from "./fairness.ts";

const OUTLIVES_A_START = {
  consequence: "A buyer who is at the checkout during a deploy pays for nothing.",
  fix: "Keep pending orders across a start. The gateway still takes their payment.",
};

const KILLS_AFTER_ACK = 3;
/** Each kill lands on this many requests, which were sent one after another and so are at different stages. */
const REQUESTS_IN_FLIGHT = 6;
/** How long the first of them has had, in shares of a whole request's time. A server with one worker has only that one. */
const SHARES_OF_A_REQUEST = [1.5, 0.9, 0.7, 0.5, 0.3, 0.1];
/** An application that starts quickly gets more kills, at moments picked by chance, for this long. */
const MORE_KILLS = { most: 60, withinMs: 4 * SECOND_MS };
const KILLS_IN_BACKGROUND = 2;
const LEAST_START_MS = 5 * SECOND_MS;

async function startAgain(session: Session): Promise<void> {
  session.dropSpareOrders();
  await session.context.faults.heal();
}

/** An application that forgets even its old orders at an orderly restart has only been given no place to keep them. */
export async function canBeRestarted(check: CheckRun): Promise<boolean> {
  const { session } = check;
  session.remembers ??= (async () => {
    const { app, learning } = session.context;
    const restart = async () => app?.stop().then(() => startAgain(session));
    await (learning ? learning.ledger.acrossRestart(restart) : restart());
    const { watcher, genuine } = session.counting ?? {};
    const reading = genuine && (await watcher?.probe.read(genuine).catch(() => undefined));
    return isFulfilled(reading);
  })();
  if (await session.remembers) return true;
  check.lack("storage");
  return false;
}

/** Sends the orders' events `gapMs` apart, kills the application when `moment` comes, and retries what it didn't answer. */
async function killDuring(
  check: CheckRun,
  gapMs: number,
  moment: (orders: OpenOrder[]) => Promise<unknown>,
): Promise<number> {
  const { session } = check;
  const { context, gateway } = session;
  const orders = await session.orders(REQUESTS_IN_FLIGHT);
  const paid = await Promise.all(orders.map(async (order) => ({ order, event: await order.settle() })));
  const sending = paid.map(async (each, index) => {
    if (index * gapMs > 0) await pause(index * gapMs);
    return {
      ...each,
      exchange: await check.send("a paid event shortly before a kill", "anything", each.event, {
        ...earlierBy(gateway, 1),
        ...underStrain,
      }),
    };
  });
  const [sent] = await Promise.all([Promise.all(sending), moment(orders).then(() => context.faults.kill.apply())]);
  await startAgain(session);
  for (const { order, event, exchange } of sent) {
    const explainedBy = exchange.answer.acknowledged ? "crash-after-ack" : undefined;
    check.expectOrder(
      order,
      ["paid"],
      await check.retry("the retry of a request that a kill had cut", event, exchange),
      {
        explainedBy,
      },
    );
  }
  return sent.filter(({ exchange }) => exchange.answer.error?.code === "connection_reset").length;
}

/** False when it refuses to start so. */
async function startsWithoutSecret({ app }: Parts<"app">): Promise<boolean> {
  try {
    await app?.start({ secret: "", withinMs: Math.max(LEAST_START_MS, 3 * app.longestStartMs) });
    return true;
  } catch (error) {
    if (codeOf(error) !== "app_exited" && codeOf(error) !== "app_not_ready") throw error;
    return false;
  }
}

export function restarts(gateway: Gateway): Check[] {
  const { formula, deprecatedHeader } = gateway.signer.traits;
  const common: Partial<Check> = { needs: ["start", "probe"], isOptional: true, passesOnEffects: true, phase: "alone" };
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
        if (!(await canBeRestarted(check))) return;
        const { session } = check;
        const [order, waiting] = [await session.order(), await session.order()];
        const event = await order.settle();
        await check.send("a real paid event", "accepted", event, earlierBy(gateway, 1));
        // All its work has to be over, or a kill in the middle of that would be what is tested.
        await session.counting?.watcher.observe([awaitingEffect(order)]);
        await session.context.faults.kill.apply();
        await startAgain(session);
        check.expectOrder(
          order,
          ["paid"],
          await check.send("the same event after a restart", "accepted", event, { explainedBy: "duplicate" }),
        );
        const late = await check.send(
          "the payment of an order from before a restart",
          "accepted",
          await waiting.settle(),
        );
        check.expectOrder(waiting, ["paid"], late, { advice: OUTLIVES_A_START });
      },
    },
    {
      ...common,
      id: "crash-after-ack",
      sends: "an event, and kills the application the moment that it answers",
      sound: "has fulfilled it after a start",
      consequence:
        "The gateway never sends an acknowledged event again, so a crash or a deploy loses the payment for good.",
      fix: "Commit the event, or the work, before you answer. At start-up, take up what is stored and not done.",
      async run(check) {
        if (!(await canBeRestarted(check))) return;
        const { session } = check;
        const { kill } = check.context.faults;
        for (const order of await session.orders(KILLS_AFTER_ACK)) {
          const event = await order.settle();
          kill.arm({ when: "answered", afterMs: 0 });
          const exchange = await check.send(
            "a paid event, with a kill just after its answer",
            "anything",
            event,
            underStrain,
          );
          await kill.landed();
          await kill.apply();
          await startAgain(session);
          check.expectOrder(order, ["paid"], await check.retry("its retry", event, exchange));
        }
        check.note = `It was killed just after ${KILLS_AFTER_ACK} answers.`;
      },
    },
    {
      ...common,
      id: "crash-mid-request",
      followsFrom: ["duplicate", "duplicate-after-restart"],
      sends:
        "events, kills the application at many moments of its work on them, and retries those that weren't answered",
      sound: "fulfils each once",
      consequence: "A crash or a deploy in mid-request loses the payment, or ships it twice.",
      fix: "Mark the event as seen and do the work in one transaction, so that a crash leaves both or neither.",
      async run(check) {
        if (!(await canBeRestarted(check))) return;
        const { context, handler, counting } = check.session;
        let cut = 0;
        let kills = 0;
        const startedAt = stopwatchMs();
        const hasTimeLeft = () => kills < MORE_KILLS.most && stopwatchMs() - startedAt < MORE_KILLS.withinMs;
        for (; kills < SHARES_OF_A_REQUEST.length || hasTimeLeft(); kills++) {
          const share = SHARES_OF_A_REQUEST[kills] ?? 0.3 + Math.random();
          // The first request after a start is slow, so the second is the one that is timed.
          await sendPatiently(context, handler);
          const spanMs = Math.max(1, (await sendPatiently(context, handler)).answer.durationMs) * share;
          // The kill counts from the first request's leaving, so that it isn't spent on connecting.
          const onceSent = async () => {
            context.faults.kill.arm({ when: "sent", afterMs: spanMs });
            await context.waiting.until(async () => !context.faults.kill.isArmed, context.transport.deadlineMs, 1);
            await context.faults.kill.landed();
          };
          cut += await killDuring(check, spanMs / REQUESTS_IN_FLIGHT, onceSent);
        }
        // A worker is busy with the next job when the first one shows.
        const firstEffect = (orders: OpenOrder[]) =>
          context.waiting.until(
            async () => (await counting?.watcher.readAll(orders.slice(0, 2)))?.some(effectsOf) ?? true,
            counting?.watcher.limitMs ?? 0,
            5,
          );
        const inBackground = counting?.watcher.delayMs ? KILLS_IN_BACKGROUND : 0;
        for (let more = 0; more < inBackground; more++) cut += await killDuring(check, 0, firstEffect);
        check.note = `${kills + inBackground} kills cut ${counted(cut, "request")}, which can miss a very short gap.`;
      },
    },
    {
      ...common,
      id: "no-secret",
      followsFrom: ["wrong-secret", "unsigned"],
      sends: "forgeries to the application when it has been started with an empty secret",
      sound: "fulfils none, or refuses to start",
      consequence: "One missing variable in a deploy lets anyone mark orders as paid, and nothing looks wrong.",
      fix: "Refuse to start without a secret. Never skip the check, or sign with an empty key, because it is missing.",
      async run(check) {
        const { session } = check;
        const { context, handler, counting } = session;
        const forgeries: [string, SendOptions][] = [
          ["an unsigned event", { signature: null, headers: deprecatedHeader ? { [deprecatedHeader]: null } : {} }],
        ];
        forgeries.push(
          formula ? ["an event signed with an empty key", { secrets: [""] }] : ["an empty token", { signature: "" }],
        );
        const earlier = await session.orders(forgeries.length + 1);
        check.note = "It refuses to start without a secret.";
        if (await startsWithoutSecret(context)) {
          check.note = "It was started with an empty secret.";
          const [control, ...victims] = await session.orders(earlier.length).catch(() => earlier);
          for (const [index, [label, sending]] of forgeries.entries()) {
            const victim = victims[index];
            if (victim)
              check.expectOrder(
                victim,
                ["forged"],
                await check.send(`${label} while its secret is empty`, "anything", victim.invent("succeeded"), {
                  ...sending,
                  ...underStrain,
                }),
              );
          }
          const real = control && (await context.sender.send(handler, await control.settle()));
          // Read now as well: an application that keeps its orders in memory loses them at the next start.
          const seen = await counting?.watcher
            .observeAsItStands([...victims, ...(control ? [control] : [])])
            .catch(() => undefined);
          for (const [index, { readings }] of check.orders.entries())
            readings.push(...(seen?.readings.slice(index, index + 1) ?? []));
          // One that goes by the gateway's word needs no secret.
          const readsSignatures = !check.exchanges.every(({ askedGateway }) => askedGateway);
          if (readsSignatures && real?.answer.acknowledged && isFulfilled(seen?.readings.at(-1))) {
            check.skipped =
              "It still verified with the real secret, so it doesn't take that from HOOKLADDER_SECRET. Pass it on under app.env.";
          }
        }
        await startAgain(session);
        if (!(await session.remembers)) for (const record of check.orders) record.isFinal = true;
      },
    },
  ];
}
