import type { Handler } from "../app/handlers.ts";
import type { EffectWatcher } from "../observe/effects.ts";
import type { TestContext } from "../run/context.ts";
import type { OpenOrder } from "../run/orders.ts";
import { openAsBuyer, returnPathOf } from "../run/returning.ts";
import { startAfresh } from "../run/starting.ts";
import { isFulfilled } from "../verdict/judge.ts";
import type { Need } from "../verdict/record.ts";
import type { Traits } from "./features.ts";

/** A write that waits longer than this for a lock would make the search crawl. */
const QUICK_FAILURE_MS = 400;

async function whatOutagesLack(context: TestContext, home: Handler, watcher: EffectWatcher): Promise<Need | undefined> {
  const { settings, environment, faults, orders, sender } = context;
  if (settings.app.break) return undefined;
  if (!faults.isOutageALock) return environment.relay?.roundTrips === 0 ? "relay" : undefined;
  const order = await orders.openOne(home);
  const event = await order.settle();
  await faults.outage.apply();
  const { answer } = await sender.send(home, event, {}, QUICK_FAILURE_MS).finally(() => faults.outage.undo());
  if (!answer.acknowledged) await sender.send(home, event);
  // What becomes of this order is for a schedule to find out.
  await watcher.observe([], [home.name]);
  await context.learning?.ledger.open();
  return answer.error?.code === "timeout" ? "busy timeout" : undefined;
}

async function hasSuccessPage(context: TestContext, { payment_id }: OpenOrder): Promise<boolean> {
  const path = await returnPathOf(context, payment_id);
  return path !== undefined && (await openAsBuyer(context, payment_id, path)).answer.status !== 404;
}

async function canBeRefunded(
  { gateway: { model, testing }, internals, settings }: TestContext,
  { payment_id }: OpenOrder,
) {
  if (testing.whyNoRefunds || !model.refunds?.events || !settings.app.new_order) return false;
  try {
    model.refunds.admit?.(internals.payment(payment_id), internals.now());
    return true;
  } catch {
    return false;
  }
}

/** Looks at how the application takes a payment, so that no schedule asks of it what it would never meet. */
export async function learnTraits(
  context: TestContext,
  home: Handler,
  watcher: EffectWatcher,
  may: { restart: boolean; break: boolean },
): Promise<Traits> {
  const [made] = (await context.orders.fromApplication(1)) ?? [];
  const order = await context.orders.openOne(home);
  const event = await order.settle();
  const callsBefore = context.traffic.apiCalls;
  await context.sender.sendWhole(home, event);
  const { known } = context;
  if (known.asksGateway !== false || known.remembers === undefined) await watcher.unfulfilledAfter([order]);
  const traits = {
    asksGateway: context.traffic.apiCalls > callsBefore,
    takesAnyPayment: made?.payment_id === undefined,
    hasSuccessPage: await hasSuccessPage(context, order),
    hearsOfRefunds: await canBeRefunded(context, order),
    outageLacks: may.break ? await whatOutagesLack(context, home, watcher) : undefined,
  };
  if (!context.app || !may.restart) return { ...traits, remembers: false };
  if (known.remembers !== undefined) return { ...traits, remembers: known.remembers };
  await startAfresh(context, { wipes: false });
  // A probe may well fail on an order that the application has forgotten.
  const reading = await watcher.probe.read(order).catch(() => undefined);
  return { ...traits, remembers: isFulfilled(reading) };
}
