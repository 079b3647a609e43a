import type { EffectWatcher } from "../app/effects.ts";
import type { Rig } from "../rig.ts";
import type { Effects, UncountedCause } from "./judge.ts";
import { ordersToCount } from "./judge.ts";
import type { Trial } from "./trial.ts";

export function uncounted(rig: Rig, cause: UncountedCause): Effects {
  const [probe, newOrder] = [rig.named("probe"), rig.named("new_order")];
  const reasons = {
    no_probe: `Add ${probe}, and ${newOrder} if the application takes only its own orders.`,
    own_orders_only: `The probe saw no effect of a genuine event. If the application takes only its own orders, add ${newOrder}.`,
    genuine_first: "A genuine event isn't fulfilled exactly once, so counts prove nothing. Fix that first.",
    still_behind: "A genuine event that was sent last never took effect, so its queue is stuck.",
  };
  return { cause, unseen: reasons[cause] };
}

/** Counts the orders of these trials, in one wait. */
export async function countOrders(watcher: EffectWatcher, trials: Trial[]) {
  const orders = trials.flatMap(ordersToCount);
  const expected = new Set(
    trials
      .flatMap(({ effectRules }) => effectRules)
      .flatMap(({ order, times, after }) => (times > 0 && after.answer.acknowledged ? [order] : [])),
  );
  const { readings, doubt } = await watcher.observe(
    orders.map((order) => ({ ...order, isAwaited: expected.has(order) ? ({ effects }) => effects === 0 : undefined })),
  );
  return {
    counts: new Map(orders.map((order, index) => [order, readings[index]?.effects ?? 0])),
    first: readings[0]?.effects,
    doubt,
  };
}

/** `trials` begins with the genuine event's, whose count is judged even when it makes the others useless. */
export async function countEffects(rig: Rig, trials: Trial[]): Promise<{ all: Effects; genuine?: Effects }> {
  if (!rig.effects) return { all: uncounted(rig, "no_probe") };
  const { counts, first, doubt } = await countOrders(rig.effects, trials);
  if (first === 1) return { all: doubt ? uncounted(rig, "still_behind") : { counts }, genuine: { counts } };
  return {
    all: uncounted(rig, first === 0 && !rig.settings.app.new_order ? "own_orders_only" : "genuine_first"),
    genuine: { counts },
  };
}
