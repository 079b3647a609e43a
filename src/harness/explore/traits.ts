import type { Handler } from "../app/handlers.ts";
import type { EffectWatcher } from "../observe/effects.ts";
import type { TestContext } from "../run/context.ts";
import { startAfresh } from "../run/starting.ts";
import { isFulfilled } from "../verdict/judge.ts";
import type { Traits } from "./features.ts";

/** Looks at how the application takes a payment, so that no schedule asks of it what it would never meet. */
export async function learnTraits(
  context: TestContext,
  home: Handler,
  watcher: EffectWatcher,
  mayRestart: boolean,
): Promise<Traits> {
  const [made] = (await context.orders.fromApplication(1)) ?? [];
  const order = await context.orders.openOne(home);
  const event = await order.settle();
  const callsBefore = context.traffic.apiCalls;
  await context.sender.sendWhole(home, event);
  await watcher.unfulfilledAfter([order]);
  const traits = {
    asksGateway: context.traffic.apiCalls > callsBefore,
    takesAnyPayment: made?.payment_id === undefined,
  };
  if (!context.app || !mayRestart) return { ...traits, remembers: false };
  await startAfresh(context, { wipes: false });
  // A probe may well fail on an order that the application has forgotten.
  const reading = await watcher.probe.read(order).catch(() => undefined);
  return { ...traits, remembers: isFulfilled(reading) };
}
