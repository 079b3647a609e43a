import type { EffectWatcher } from "../app/effects.ts";
import type { Handler } from "../app/requests.ts";
import type { Rig } from "../rig.ts";
import type { Traits } from "./ingredients.ts";

/** Looks at how the application takes a payment, so that no schedule asks of it what it would never meet. */
export async function learnTraits(
  rig: Rig,
  home: Handler,
  watcher: EffectWatcher,
  mayRestart: boolean,
): Promise<Traits> {
  const [made] = (await rig.applicationOrders(1)) ?? [];
  const order = await rig.openOrder(home);
  const event = await order.settle();
  const callsBefore = rig.apiCalls.count;
  await rig.courier.sendWhole(home, event);
  await watcher.unfulfilledAfter([order]);
  const traits = { asksGateway: rig.apiCalls.count > callsBefore, takesAnyPayment: made?.payment_id === undefined };
  if (!rig.app || !mayRestart) return { ...traits, remembers: false };
  await rig.startAfresh({ wipes: false });
  // A probe may well fail on an order that the application has forgotten.
  const reading = await watcher.probe.read(order).catch(() => undefined);
  return { ...traits, remembers: (reading?.effects ?? 0) > 0 };
}
