// A start is the slowest thing that a run does, so the checks that need a kill all use the same few.

import type { OpenOrder } from "../../run/orders.ts";
import { sendPatiently } from "../../run/starting.ts";
import { isFulfilled } from "../../verdict/judge.ts";
import type { Exchange } from "../../verdict/record.ts";
import type { CheckRun } from "../check-run.ts";
import type { Session } from "../session.ts";
import type { Delivery, Kill } from "./moments.ts";

/** `last` is the retry of one that wasn't acknowledged. */
export type Retried = Delivery & { last: Exchange };

/** What a check asks for, once it has done what comes before the kills. */
export interface KillWish {
  /** The longest list serves every check. Of two as long, the later does. */
  kills: Kill[];
  /** Paid orders that have to be fulfilled before the first kill, or a kill in the middle of that would be what is tested. */
  settled?: OpenOrder[];
  /** The application is running again by then. */
  after(deliveries: Retried[], kills: number): Promise<void>;
}

/** Stops it in an orderly way and starts it again. True if its totals begin afresh at that. */
export async function restart(session: Session): Promise<boolean> {
  const { app, faults, learning } = session.context;
  const stopAndStart = async () => app?.stop().then(() => faults.heal());
  session.dropSpareOrders();
  return learning ? learning.ledger.acrossRestart(stopAndStart) : stopAndStart().then(() => false);
}

/** For after it has been ended. One that forgets an order even at an orderly restart has only been given no place to keep it. */
export async function keepsOrders(session: Session): Promise<boolean> {
  const { context, counting, handler } = session;
  if (!counting) return false;
  const has = async (order: OpenOrder) => isFulfilled(await counting.watcher.probe.read(order).catch(() => undefined));
  context.known.remembers ??= (await has(counting.genuine)) || undefined;
  if (context.known.remembers !== undefined) return context.known.remembers;
  const { order } = await sendPatiently(context, handler);
  await counting.watcher.unfulfilledAfter([order]);
  await restart(session);
  context.known.remembers = await has(order);
  return context.known.remembers;
}

/** Undefined when it keeps nothing across a start, which every check is then told. */
export async function playKills(
  wishes: Map<CheckRun, KillWish>,
): Promise<{ deliveries: Retried[]; kills: number } | undefined> {
  const [host, { kills }] = [...wishes].reduce((most, next) =>
    next[1].kills.length < most[1].kills.length ? most : next,
  );
  const { session, context } = host;
  const deliveries: Retried[] = [];
  const settled = [...wishes.values()].flatMap((wish) => wish.settled ?? []);
  for (const kill of kills) {
    const sent = await kill(host, settled.splice(0));
    await context.faults.heal();
    if (!(await keepsOrders(session))) {
      for (const run of wishes.keys()) run.lack("storage");
      return undefined;
    }
    const retry = async (each: Delivery) => ({
      ...each,
      last: await host.retry("the retry of a request that a kill had cut", each.event, each.exchange),
    });
    deliveries.push(...(await context.pace.each(sent, retry)));
  }
  return { deliveries, kills: kills.length };
}
