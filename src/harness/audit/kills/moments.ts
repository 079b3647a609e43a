// One kill, aimed so that it lands on as many stages of the work on a payment as it can.

import { nextTurn, stopwatchMs } from "../../../shared/timers.ts";
import { awaitingEffect } from "../../observe/effects.ts";
import type { HeldEvent, OpenOrder } from "../../run/orders.ts";
import { effectsOf, isFulfilled } from "../../verdict/judge.ts";
import type { Exchange } from "../../verdict/record.ts";
import { type CheckRun, underStrain } from "../check-run.ts";
import { earlierBy, LOCK_MS } from "../checks/fairness.ts";

export interface Delivery {
  order: OpenOrder;
  event: HeldEvent;
  exchange: Exchange;
  /** The kill came the moment that this was answered, or one just after it. */
  isAtAnswer?: boolean;
}

/** Kills the application once it has fulfilled the `earlier` orders, and gives what was sent to it for that. */
export type Kill = (check: CheckRun, earlier: OpenOrder[]) => Promise<Delivery[]>;

/** So many requests begin in the time that one takes, so any stage that lasts a twelfth of it has one. */
const STAGES = 12;
/** A server with one worker is at one stage, however many wait. */
const IN_TURN = 2;
/** A kill is put off when this machine has held the stream up for long enough to leave a stage empty. */
const HOLD_UP = { leastMs: 4, shareOfRequest: 0.2, mostTries: 6 };
const JOBS = 6;

export async function deliver(check: CheckRun, order: OpenOrder): Promise<Delivery> {
  const event = await order.settle();
  const sending = { ...earlierBy(check.session.gateway, 1), ...underStrain };
  return { order, event, exchange: await check.send("a paid event shortly before a kill", "anything", event, sending) };
}

/** A timer can't wait for less than a millisecond. */
async function waitExactly({ context }: CheckRun, ms: number): Promise<void> {
  const until = stopwatchMs() + ms;
  if (ms >= 1) await context.waiting.sleep(ms);
  else while (stopwatchMs() < until) await nextTurn();
}

/** The first request after a start is slow, which a slow application's pace hides. */
async function requestMs({ context, session }: CheckRun): Promise<number> {
  if (context.pace.isSlow) return context.pace.answerMs;
  const timed = async () => (await session.send(await (await session.order()).settle())).answer.durationMs;
  return Math.min(await timed(), await timed());
}

/** Sends one payment after another without waiting. Undefined if it was held up, and so nothing was killed. */
async function killInStream(check: CheckRun, share: number, mayPutOff: boolean): Promise<Delivery[] | undefined> {
  const { session, context } = check;
  const spanMs = await requestMs(check);
  const orders = await session.orders(context.pace.takesTurns ? IN_TURN : Math.ceil(STAGES * (1.5 + share)));
  const gapMs = spanMs / STAGES;
  const sending = [deliver(check, orders.shift() as OpenOrder)];
  let [lastAt, heldUpMs, isOver] = [stopwatchMs(), 0, false];
  const noteHoldUp = () => {
    heldUpMs = Math.max(heldUpMs, stopwatchMs() - lastAt - gapMs);
    lastAt = stopwatchMs();
  };
  async function stream(): Promise<void> {
    for (await waitExactly(check, gapMs); !isOver; await waitExactly(check, gapMs)) {
      noteHoldUp();
      sending.push(...orders.splice(0, 1).map((order) => deliver(check, order)));
    }
  }
  async function aim(): Promise<boolean> {
    await sending[0];
    if (share > 0) await waitExactly(check, share * spanMs);
    noteHoldUp();
    isOver = true;
    const isPutOff = mayPutOff && heldUpMs > Math.max(HOLD_UP.leastMs, HOLD_UP.shareOfRequest * spanMs);
    if (!isPutOff) await context.faults.kill.apply();
    return isPutOff;
  }
  const [isPutOff] = await Promise.all([
    aim().finally(() => {
      isOver = true;
    }),
    stream(),
  ]).finally(() => Promise.allSettled(sending));
  session.takeBack(orders);
  const deliveries = await Promise.all(sending);
  return isPutOff ? undefined : deliveries.map((each) => ({ ...each, isAtAnswer: share === 0 }));
}

/** `share` of a request's time after the first answer. Younger requests are at every stage then. */
export const afterAnswer =
  (share: number): Kill =>
  async (check, earlier) => {
    await check.context.effects?.unfulfilledAfter(earlier);
    for (let tries = 1; ; tries++) {
      const deliveries = await killInStream(check, share, tries < HOLD_UP.mostTries);
      if (deliveries) return deliveries;
    }
  };

/** A worker is busy with the next job when the first one shows. */
export const amidJobs: Kill = async (check, earlier) => {
  const { effects, faults, waiting } = check.context;
  const orders = await check.session.orders(JOBS);
  async function hasBegun(): Promise<boolean> {
    const readings = (await effects?.readAll([...earlier, ...orders.slice(0, 2)])) ?? [];
    return readings.splice(0, earlier.length).every(isFulfilled) && readings.some(effectsOf);
  }
  const [deliveries] = await Promise.all([
    Promise.all(orders.map((order) => deliver(check, order))),
    waiting.until(hasBegun, effects?.limitMs ?? 0, 5).then(() => faults.kill.apply()),
  ]);
  return deliveries;
};

/** A worker that takes several jobs at once has finished none when it first writes, and all when the first one shows. */
export const atFirstWrite: Kill = async (check, earlier) => {
  const { effects, faults, waiting, learning, environment } = check.context;
  if (!learning || !effects || !environment.database) return amidJobs(check, earlier);
  await effects.unfulfilledAfter(earlier);
  await learning.finishDueJobs();
  const orders = await check.session.orders(JOBS);
  const deliveries = await Promise.all(orders.map((order) => deliver(check, order)));
  const hasWritten = await learning.watchForWrite();
  const isOver = async () => (await hasWritten()) || (await effects.readAll(orders)).every(isFulfilled);
  await waiting.until(isOver, effects.limitMs, 5);
  await faults.kill.apply();
  return deliveries;
};

/** An event that it acknowledges during a break may be only in its memory. One that it refuses leaves the kill to `otherwise`. */
export const inOutage =
  (otherwise: Kill): Kill =>
  async (check, earlier) => {
    const { effects, faults } = check.context;
    await effects?.unfulfilledAfter(earlier);
    const order = await check.session.order();
    const event = await order.settle();
    await faults.outage.apply();
    const sending = { ...underStrain, ...(faults.isOutageALock && { withinMs: LOCK_MS }) };
    const exchange = await check.send("a paid event during a break, and before a kill", "anything", event, sending);
    if (!exchange.answer.acknowledged) return faults.heal().then(() => otherwise(check, []));
    await faults.kill.apply();
    return [{ order, event, exchange, isAtAnswer: true }];
  };

export const atRest: Kill = async ({ context }, earlier) => {
  await context.effects?.observe(earlier.map(awaitingEffect));
  await context.faults.kill.apply();
  return [];
};
