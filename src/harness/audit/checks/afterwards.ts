// What happens to an order once it has been paid.

import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import type { Gateway } from "../../../gateways/gateway.ts";
import { codeOf, HookladderError } from "../../../shared/errors.ts";
import { counted, excerpt } from "../../../shared/text.ts";
import { HOOKS_AT_ONCE } from "../../app/hooks.ts";
import { awaitingEffect } from "../../observe/effects.ts";
import { freshExternalId } from "../../run/new-order.ts";
import type { HeldEvent, OpenOrder } from "../../run/orders.ts";
import { type History, hasVanished, isFulfilled, type Reading } from "../../verdict/judge.ts";
import type { Exchange } from "../../verdict/record.ts";
import type { Check } from "../check.ts";
import type { CheckRun } from "../check-run.ts";
import { earlierBy } from "./fairness.ts";
import { outageMs } from "./outages.ts";
import { canBeRestarted } from "./restarts.ts";

interface Paid {
  order: OpenOrder;
  event: HeldEvent;
  reading: Reading;
}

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
  check.expectOrder(order, ["paid", "reversed"], exchange, { readings: [reading] });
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

async function expectWon(check: CheckRun, { order }: Paid, lostState: string | undefined): Promise<void> {
  await tell(check, "a dispute", order.dispute("open"));
  const [open] = await readCaughtUp(check, [order]);
  const exchange = await tell(check, "a dispute that was won", order.dispute("won"));
  const [won] = exchange ? await readCaughtUp(check, [order]) : [];
  if (!lostState || won?.state !== lostState || open?.state === lostState) return;
  check.violations.push({
    verdict: "warn",
    exchange,
    what: `the order became "${excerpt(lostState)}", as after one that was lost`,
    consequence: "The money stays with you, and the buyer loses the order.",
    fix: "Look at a closed dispute's status. Only a lost one ends the order.",
  });
}

/** The paid event comes again, and has to leave the order as it is now. */
async function expectUnmoved(check: CheckRun, { order, event, reading }: Paid, label: string): Promise<void> {
  const [since] = await readCaughtUp(check, [order]);
  await check.context.learning?.ledger.open();
  const exchange = await check.send(label, "accepted", event, { explainedBy: "duplicate" });
  if (since) check.expectOrder(order, ["paid"], exchange, { since, readings: [reading], explainedBy: "duplicate" });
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
  const byHand = "Some shops see to this by hand.";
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
      sends: "the paid event again, after a full refund",
      sound: "has no new effect, and doesn't go back to paid",
      consequence: "A late retry makes a refunded order paid again, and it is shipped for nothing.",
      fix: "Fulfil only an order that is still unpaid. One that is merely not paid may have been refunded.",
      notApplicable: noRefunds,
      async run(check) {
        const [paid] = await fulfilled(check, 1);
        if (paid && (await tell(check, "a full refund", paid.order.refund())))
          await expectUnmoved(check, paid, "the paid event again, after a refund");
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
        const lost = await expectNoted(check, { ...loser, reading }, async () => {
          await tell(check, "a dispute", loser.order.dispute("open"));
          return tell(check, "a lost dispute", loser.order.dispute("lost"));
        });
        if (lost?.state !== reading.state) await expectWon(check, winner, lost?.state);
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
        await expectUnmoved(check, paid, "the paid event again, after the order had moved on");
        const [record] = check.orders;
        if (!record || record.since?.state !== paid.reading.state) return;
        if (paid.reading.state === undefined) check.lack("state");
        else
          check.skipped = `After app.advance the order was still "${excerpt(paid.reading.state)}", so there was nothing to take back.`;
      },
    },
  ];
}

const hasLapsed = (history: History) => ["expired", "failed"].includes(history.at(-1) ?? "");

export const nothingLost: Check = {
  id: "nothing-lost",
  sends: "nothing. It reads every order of the audit again, at the end",
  sound: "still has each, as it was",
  consequence: "Orders that were safely stored vanish, paid ones among them.",
  fix: "Keep orders in a database. If it has to be a file, write a new one and rename it over the old one, one writer at a time.",
  weight: "Any crash or busy moment can do the same.",
  needs: ["probe"],
  isOptional: true,
  passesOnEffects: true,
  phase: "alone",
  followsAll: true,
  async run(check) {
    const { session, context } = check;
    const { effects, app } = context;
    if (!effects || (app?.ends && !(await canBeRestarted(check)))) return;
    // A probe may well fail on an order that the application doesn't have.
    const read = (order: OpenOrder) =>
      effects.probe.read(order).catch((error) => (codeOf(error) === "interrupted" ? Promise.reject(error) : undefined));
    // An application may clear away those that have ended unpaid.
    const records = [...session.runs.values()]
      .flatMap(({ orders }) => orders)
      .filter(({ isBelieved, history }) => isBelieved && !hasLapsed(history));
    const [first] = records;
    if (!first) return void Object.assign(check, { skipped: "No order had been counted before it." });
    const stranger = await read({ ...first.order, external_id: freshExternalId(), payment_id: freshExternalId() });
    const now = await pMap(records, ({ order }) => read(order), { concurrency: HOOKS_AT_ONCE });
    const gone = records.filter(({ readings }, index) => hasVanished(readings.at(-1), now[index], stranger));
    const paid = gone.filter(({ readings }) => isFulfilled(readings.at(-1))).length;
    check.note = `It still has all ${counted(records.length, "order")}.`;
    if (gone.length > 0)
      check.violations.push({
        verdict: "fail",
        exchange: undefined,
        what: `Of ${counted(records.length, "order")}, ${gone.length} had vanished or lost their fulfilment by the end, ${paid} of them paid. One is "${excerpt(gone[0]?.order.external_id ?? "")}".`,
      });
  },
};
