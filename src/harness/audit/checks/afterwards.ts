// What happens to an order once it has been paid.

import { isDeepStrictEqual } from "node:util";
import type { Gateway } from "../../../gateways/gateway.ts";
import { HookladderError } from "../../../shared/errors.ts";
import { excerpt } from "../../../shared/text.ts";
import { awaitingEffect } from "../../observe/effects.ts";
import type { HeldEvent, OpenOrder } from "../../run/orders.ts";
import { effectsOf, isFulfilled, type Reading } from "../../verdict/judge.ts";
import type { Exchange } from "../../verdict/record.ts";
import type { Check } from "../check.ts";
import type { CheckRun } from "../check-run.ts";
import { earlierBy } from "./fairness.ts";
import { outageMs } from "./outages.ts";

interface Paid {
  order: OpenOrder;
  event: HeldEvent;
  reading: Reading;
}

const BY_ITS_STATUS = "Look at a closed dispute's status. A lost one ends the order, and a won one leaves it paid.";
const WON_AGAIN = {
  consequence: "A dispute that you win gives the buyer the goods again.",
  fix: "When a dispute is won, give back only what its opening took away.",
};

async function readCaughtUp({ session }: CheckRun, orders: OpenOrder[], areAwaited = false): Promise<Reading[]> {
  const seen = await session.counting?.watcher.observe(areAwaited ? orders.map(awaitingEffect) : orders);
  return seen && !seen.doubt ? seen.readings : [];
}

/** Orders whose payment has taken effect. Fewer than asked for, with the reason noted, if one's hasn't. */
async function fulfilled(check: CheckRun, count: number): Promise<Paid[]> {
  const paid: Omit<Paid, "reading">[] = [];
  for (const order of await check.session.orders(count)) {
    const event = await order.settle();
    await check.send("a real paid event", "accepted", event, {
      ...earlierBy(check.session.gateway, 1),
      explainedBy: "genuine",
    });
    paid.push({ order, event });
  }
  const readings = await readCaughtUp(
    check,
    paid.map(({ order }) => order),
    true,
  );
  const all = paid.flatMap((each, index) =>
    isFulfilled(readings[index]) ? [{ ...each, reading: readings[index] as Reading }] : [],
  );
  if (all.length < count) check.skipped = "The order that it was to begin with wasn't fulfilled.";
  return all;
}

/** Gives the last exchange, or nothing, with the reason noted, if the gateway wouldn't do that to such a payment. */
async function tell(check: CheckRun, what: string, making: Promise<HeldEvent[]>): Promise<Exchange | undefined> {
  const events = await making.catch((error) => {
    if (!(error instanceof HookladderError) || error.status >= 500) throw error;
    check.whyNot = error.message;
  });
  let last: Exchange | undefined;
  for (const event of events ?? [])
    last = await check.send(`${what} (${event.type})`, "accepted", event, { explainedBy: "unknown-event" });
  return last;
}

/** Takes the money back with `reverse`, and objects if the application keeps no record of that. Gives what is seen afterwards. */
async function expectNoted(check: CheckRun, { order, reading }: Paid, reverse: () => Promise<Exchange | undefined>) {
  const { learning, effects } = check.context;
  const hasChanged = await learning?.watchForChange();
  const exchange = await reverse();
  if (!exchange) return undefined;
  const isInData = await hasChanged?.(outageMs(check.session));
  const [after] = await readCaughtUp(check, [order]);
  if (!after) return undefined;
  const isSame = after.state === reading.state && isDeepStrictEqual(after.counts, reading.counts);
  // `advance` may have added to what a payment does.
  if (effectsOf(reading) === 1) check.expectOrder(order, ["paid", "reversed"], exchange, { readings: [reading] });
  if (!isSame || isInData)
    check.note = `It noted that${after.state === reading.state ? "" : `, as "${excerpt(after.state ?? "")}"`}.`;
  else if (!effects?.knowsPaidState) check.lack("state");
  else
    check.violations.push({
      verdict: "warn",
      exchange,
      what: `the order is still "${excerpt(after.state ?? "")}", and nothing else was seen to change`,
    });
  return after;
}

/** `lostState` is what a lost dispute has made of another order, if that is a state of its own. */
async function expectWon(check: CheckRun, { order }: Paid, lostState: string | undefined): Promise<void> {
  await tell(check, "a dispute", order.dispute("open"));
  const [open] = await readCaughtUp(check, [order]);
  const exchange = await tell(check, "a dispute that was won", order.dispute("won"));
  const [won] = exchange ? await readCaughtUp(check, [order]) : [];
  if (!exchange || !won) return;
  // A ledger rightly books again what it had reversed.
  if (!Object.values(won.evidence ?? {}).some(({ isOffset }) => isOffset))
    check.expectOrder(order, ["paid", "reversed"], exchange, { advice: WON_AGAIN });
  if (lostState && won.state === lostState && open?.state !== lostState)
    check.violations.push({
      verdict: "warn",
      exchange,
      what: `the order became "${excerpt(lostState)}", as after one that was lost`,
      consequence: "The money stays with you, and the buyer loses the order.",
      fix: BY_ITS_STATUS,
    });
}

/** Each one's paid event comes again, and has to leave the order as it is now. */
async function expectUnmoved(check: CheckRun, moved: [Paid, after: string][]): Promise<void> {
  const readings = await readCaughtUp(
    check,
    moved.map(([{ order }]) => order),
  );
  await check.context.learning?.ledger.open();
  for (const [index, [{ order, event, reading }, after]] of moved.entries()) {
    const [since, explainedBy] = [readings[index], "duplicate"];
    const exchange = await check.send(`the paid event again, after ${after}`, "accepted", event, { explainedBy });
    if (since) check.expectOrder(order, ["paid"], exchange, { since, readings: [reading], explainedBy });
  }
}

export function afterwards(gateway: Gateway): Check[] {
  const { title, model, testing } = gateway;
  const common: Partial<Check> = {
    needs: ["probe"],
    isOptional: true,
    passesOnEffects: true,
    phase: "alone",
    isWanted: ({ app }) => app.new_order !== undefined,
  };
  const noRefunds = testing.whyNoRefunds ?? (!model.refunds?.events && `The refunds of ${title} aren't simulated.`);
  const byHand = "It only warns, since shops differ in what this should do, and some see to it by hand.";
  return [
    {
      ...common,
      id: "refund",
      sends: "the news of a full refund from the gateway's dashboard, and of two partial ones for another order",
      sound: "notes the full one. The partial ones neither take all back, nor make the order unpaid",
      consequence: "A refunded buyer keeps the goods, or one who got a little back loses the whole order.",
      fix: "Handle the refund's event, and compare the refunded amount with the order's. Only a full refund ends the order.",
      weight: byHand,
      warnsOnly: true,
      movesTotals: true,
      notApplicable: noRefunds,
      async run(check) {
        const [whole, part] = await fulfilled(check, 2);
        if (!whole || !part) return;
        const after = await expectNoted(check, whole, () => tell(check, "a full refund", whole.order.refund()));
        check.context.effects?.noteRefunded(after);
        const { amount } = part.order;
        const [small, large] = [Math.ceil(amount / 50), Math.floor(amount * 0.6)];
        if (!after || small + large >= amount || large === 0) return;
        if (!(await tell(check, `a refund of ${small} of ${amount}`, part.order.refund(small)))) return;
        // Twice, since a handler may add up what is a running total.
        const [what, events] = [`refunds of ${small} and ${large} of ${amount}`, part.order.refund(large)];
        const exchange = (await tell(check, what, events)) && (await tell(check, `${what}, the last twice`, events));
        if (exchange) check.expectOrder(part.order, ["paid", "part-refunded"], exchange, { readings: [part.reading] });
      },
    },
    {
      ...common,
      id: "paid-after-refund",
      followsFrom: ["duplicate"],
      sends: "the paid event again: after a full refund, after a partial one, and after a lost dispute",
      sound: "has no new effect, and doesn't go back to paid",
      consequence: "A late retry makes a refunded order paid again, and it is shipped for nothing.",
      fix: "Fulfil only an order that is still unpaid. One that is merely not paid may have been refunded.",
      notApplicable: noRefunds,
      async run(check) {
        const [whole, part, disputed] = await fulfilled(check, model.disputeEvents ? 3 : 2);
        if (!whole || !part || !(await tell(check, "a full refund", whole.order.refund()))) return;
        await tell(check, "a partial refund", part.order.refund(Math.ceil(part.order.amount / 50)));
        const moved: [Paid, string][] = [
          [whole, "a refund"],
          [part, "a partial refund"],
        ];
        if (disputed) {
          await tell(check, "a dispute", disputed.order.dispute("open"));
          await tell(check, "a lost dispute", disputed.order.dispute("lost"));
          moved.push([disputed, "a lost dispute"]);
        }
        await expectUnmoved(check, moved);
      },
    },
    {
      ...common,
      id: "dispute",
      sends:
        "the news of a chargeback that is opened and lost, after `advance` if there is one, and of one that is won",
      sound: "notes the lost one, and doesn't take the won one for that",
      consequence: "The bank has taken the money back, and the order still counts as paid.",
      fix: "Handle the dispute's events: hold the order while it is open, and end it when it is lost.",
      weight: byHand,
      warnsOnly: true,
      movesTotals: true,
      notApplicable: !model.disputeEvents && `The disputes of ${title} aren't simulated.`,
      async run(check) {
        const [loser, winner] = await fulfilled(check, 2);
        if (!loser || !winner) return;
        const { settings, hooks } = check.context;
        // Most chargebacks are for goods that have left.
        if (settings.app.advance) await hooks.advance(loser.order);
        const [reading = loser.reading] = settings.app.advance ? await readCaughtUp(check, [loser.order]) : [];
        const before = [loser.reading.state, reading.state];
        let open: Reading | undefined;
        const lost = await expectNoted(check, { ...loser, reading }, async () => {
          await tell(check, "a dispute", loser.order.dispute("open"));
          // With no sentinel, whose rows would pass for a note of the dispute.
          open = await check.session.counting?.watcher.probe.read(loser.order);
          return tell(check, "a lost dispute", loser.order.dispute("lost"));
        });
        if (!lost) return;
        const isAsBefore = before.includes(lost.state);
        if (isAsBefore && open && !before.includes(open.state) && check.violations.length === 0)
          check.violations.push({
            verdict: "warn",
            exchange: check.exchanges.at(-1),
            what: `the order went back to "${excerpt(lost.state ?? "")}"`,
            fix: BY_ITS_STATUS,
          });
        await expectWon(check, winner, isAsBefore ? undefined : lost.state);
      },
    },
    {
      ...common,
      id: "repeat-after-progress",
      followsFrom: ["duplicate"],
      sends: "the paid event again, after `advance` has moved the order on",
      sound: "leaves it there",
      consequence: "A late retry takes a shipped order back to paid, and it is shipped again.",
      fix: "Fulfil only an order that is still unpaid. One that is merely not paid may have been shipped.",
      isWanted: ({ projectFolder }) => projectFolder !== undefined,
      whyNot: ({ settings }) =>
        !settings.app.advance && "Nothing moves its orders on from paid. If they do move on, add app.advance.",
      async run(check) {
        const [paid] = await fulfilled(check, 1);
        if (!paid) return;
        await check.context.hooks.advance(paid.order);
        await expectUnmoved(check, [[paid, "the order had moved on"]]);
        const [record] = check.orders;
        if (!record || record.since?.state !== paid.reading.state) return;
        if (paid.reading.state === undefined) check.lack("state");
        else
          check.skipped = `After app.advance the order was still "${excerpt(paid.reading.state)}", so there was nothing to take back.`;
      },
    },
  ];
}
