// The same news more than once, and much news at the same moment.

import pMap from "p-map";
import type { Gateway } from "../../../gateways/gateway.ts";
import { inLockstep } from "../../faults/lockstep.ts";
import type { Parts } from "../../run/context.ts";
import { depthOf } from "../../run/depth.ts";
import { sendPatiently } from "../../run/starting.ts";
import type { Exchange } from "../../verdict/record.ts";
import type { Check } from "../check.ts";
import { type CheckRun, underStrain } from "../check-run.ts";
import { howToMeet } from "../needs.ts";
import { earlierBy, retriesOf, tells } from "./fairness.ts";
import { takesRequestsInTurn } from "./overlap.ts";

const COPIES = 10;
const BURSTS = 3;
const PARALLEL_ORDERS = 12;

/** The check that shows whether requests may overlap. */
export const CROWD = "parallel-orders";

export const hasRelay = ({ environment }: Parts<"environment">) => environment.relay !== undefined;

const oneOf = (label: string) => ({ label: `one of ${label}`, ...underStrain });

/** Sends them all at once. With the relay, each of their round trips waits for the others'. */
export const together = <T>({ context }: CheckRun, requests: (() => Promise<T>)[], isHeld = true) =>
  inLockstep(isHeld ? context.environment.relay : undefined, requests.length, () =>
    Promise.all(requests.map((send) => send())),
  );

export function repeating(gateway: Gateway): Check[] {
  const { idHeaders } = gateway.signer.traits;

  /** A slow single worker still has requests queued, and the next check mustn't be blamed for the wait. */
  async function letCatchUp(check: CheckRun, exchanges: Exchange[]): Promise<void> {
    const { context, handler } = check.session;
    if (exchanges.some(({ answer }) => answer.error?.code === "timeout"))
      await sendPatiently(context, handler, exchanges.length);
    await check.requireAlive();
  }

  return [
    {
      id: "duplicate",
      sends: `the same event again${idHeaders[0] ? `; then with only \`${idHeaders[0]}\` changed` : ""}`,
      sound: `answers 2xx${idHeaders[0] ? " (a 4xx will do for the changed one)" : ""}, with one effect`,
      consequence: `Delivery is at least once, so an order is shipped twice, or a refused duplicate is ${retriesOf(gateway)}.`,
      fix: `Store ${gateway.signer.traits.formula ? "an id that the signature covers" : "the payment's id"} under a UNIQUE constraint. When it is already there, do nothing and answer 2xx.`,
      passesOnEffects: true,
      async run(check) {
        const order = await check.session.order();
        const event = await order.settle();
        await check.send("a real paid event", "accepted", event, earlierBy(gateway, 2));
        let last = await check.send("the same event again", "accepted", event, earlierBy(gateway, 1));
        if (idHeaders[0]) {
          const otherId = gateway.ids.event.make();
          const headers = Object.fromEntries(idHeaders.map((name) => [name, otherId]));
          last = await check.send(
            `the same event three times, the last with another ${idHeaders[0]}`,
            "no_error",
            event,
            { headers, label: `the same event with another ${idHeaders[0]}` },
          );
        }
        check.expectOrder(order, ["paid"], last);
      },
    },

    {
      id: "concurrent-duplicate",
      followsFrom: ["duplicate"],
      sends: `${COPIES} copies at the same moment, for each of several orders`,
      isExclusive: (context) => hasRelay(context) || context.pace.width === 1,
      sound: "has one effect",
      consequence: "A retry that overlaps a slow first attempt ships the order twice.",
      fix: "Don't look the id up and then insert it. Insert first, under a UNIQUE constraint, and let the database pick the winner.",
      needs: ["probe"],
      passesOnEffects: true,
      async run(check) {
        const { pace, settings } = check.context;
        const [label, { bursts }] = [`${COPIES} copies at the same moment`, depthOf(settings)];
        async function burst(isHeld: boolean): Promise<number> {
          const order = await check.session.order();
          const event = await order.settle();
          const sending = Array.from(
            { length: COPIES },
            (_, index) => () =>
              check.send(label, "anything", event, {
                label: `copy ${index + 1} of ${COPIES}`,
                ...earlierBy(gateway, 1 + index),
                ...underStrain,
              }),
          );
          const { result: copies, widest } = await together(check, sending, isHeld);
          await letCatchUp(check, copies);
          // Refusing every copy is safe too, as long as the retry is taken.
          const best = copies.find(({ answer }) => answer.acknowledged) ?? copies[0];
          if (best) check.expectOrder(order, ["paid"], await check.retry(`a retry after ${label}`, event, best));
          return widest;
        }
        // Holding slows every request alike, which may hide a race outside the database. So later bursts run free.
        const held = hasRelay(check.context) ? BURSTS : 0;
        const widest = Math.max(0, ...(await pMap(Array(held), () => burst(true), { concurrency: 1 })));
        await pace.each(Array(bursts - held), () => burst(false), COPIES);
        check.note = `No race showed in ${bursts} bursts of ${COPIES} copies${widest > 1 ? ", also with their round trips held in step" : ""}.`;
        // A worker's poll may have been one of two.
        if (widest > 2 || pace.width > 1 || !(await takesRequestsInTurn(check))) return;
        pace.takesTurns = true;
        check.unmet.push("workers");
        check.skipped = `The server answers one request at a time, so no race could show. ${howToMeet("workers", check.context.settings)}`;
      },
    },
    {
      id: "second-event",
      isExclusive: hasRelay,
      followsFrom: ["duplicate", "concurrent-duplicate"],
      sends: "one payment under two event ids, and two payments for one order, in turn and at the same moment",
      sound: "fulfils once",
      consequence: `${gateway.testing.repeatsEvents ? "The gateway may tell of one payment twice" : "A buyer may pay twice"}, and the order is then shipped twice.`,
      weight: `A buyer can pay twice, but a shop may mean to ship twice then. ${gateway.title} ${gateway.testing.repeatsEvents ? "says that it may" : "isn't known to"} tell of one payment under two ids.`,
      fix: "Guard the order, not only the event's id: fulfil in an update that matches only an unpaid order.",
      notApplicable:
        !tells(gateway, { publicId: "another" }, "another") && `The events of ${gateway.title} have no id.`,
      needs: ["probe"],
      isOptional: true,
      passesOnEffects: true,
      async run(check) {
        const { session } = check;
        const first = { explainedBy: "genuine" };
        async function underNewId(): Promise<void> {
          const order = await session.order();
          await check.send("a real paid event", "accepted", await order.settle(), first);
          const again = await check.send(
            "the same payment under a new event id",
            "no_error",
            order.invent("succeeded"),
          );
          check.expectOrder(order, ["paid"], again, {
            explainedBy: "duplicate",
            severity: gateway.testing.repeatsEvents ? "fail" : "warn",
          });
        }
        async function inTurn(): Promise<void> {
          const order = await session.order();
          await check.send("a real paid event", "accepted", await order.settle(), first);
          await session.counting?.watcher.unfulfilledAfter([order]);
          const second = await session.context.orders.openAgain(order, session.handler);
          const twice = await check.send("a second payment for a paid order", "no_error", await second.settle());
          // An application may well flag such an order for a refund, so its state is its own business.
          check.expectOrder(order, ["paid", "paid"], twice, { explainedBy: "duplicate", severity: "warn" });
        }
        async function atOnce(): Promise<void> {
          const order = await session.order();
          const events = [
            await order.settle(),
            await (await session.context.orders.openAgain(order, session.handler)).settle(),
          ];
          const label = "two payments for one order at the same moment";
          const { result: both } = await together(
            check,
            events.map((event) => () => check.send(label, "anything", event, oneOf(label))),
          );
          const taken = both.find(({ answer }) => answer.acknowledged);
          if (taken)
            check.expectOrder(order, ["paid", "paid"], taken, {
              explainedBy: "concurrent-duplicate",
              severity: "warn",
            });
        }
        const cases = [underNewId, inTurn, ...Array<typeof atOnce>(BURSTS).fill(atOnce)];
        await check.context.pace.each(cases, (play) => play(), hasRelay(check.context) ? Infinity : 2);
      },
    },
    {
      id: CROWD,
      sends: `the paid events of ${PARALLEL_ORDERS} orders at the same moment`,
      sound: "fulfils each once, and its invariant holds",
      consequence: "On a busy day payments are lost, credited to the wrong order, or missing from the books.",
      fix: "Keep nothing of a request in a shared variable, and change totals in the database, as SET total = total + ?.",
      needs: ["probe"],
      isOptional: true,
      passesOnEffects: true,
      // It comes just before the junk, which hardly ever moves the books.
      phase: "junk",
      async run(check) {
        const orders = await check.session.orders(PARALLEL_ORDERS);
        const paid = await Promise.all(orders.map(async (order) => ({ order, event: await order.settle() })));
        const label = `${PARALLEL_ORDERS} orders' events at the same moment`;
        const { result: sent } = await together(
          check,
          paid.map((each) => async () => ({
            ...each,
            exchange: await check.send(label, "anything", each.event, oneOf(label)),
          })),
        );
        await letCatchUp(check, check.exchanges);
        for (const { order, event, exchange } of sent)
          check.expectOrder(order, ["paid"], await check.retry(`a retry after ${label}`, event, exchange));
        if (check.session.areBooksOff)
          check.skipped = "The books were off before it, so they could show nothing here. Fix that first.";
        else if (check.context.settings.app.invariant || check.context.learning?.ledger.hasTotals)
          check.note = "The books balanced.";
        else if (check.context.learning?.probe.canSee) check.note = "Its orders share no total.";
        else check.unmet.push("invariant");
      },
    },
  ];
}
