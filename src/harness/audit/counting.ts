import type { AuditOrder } from "./events.ts";
import type { UncountedCause } from "./judge.ts";
import { type Effects, ordersToCount } from "./judge.ts";
import type { Session } from "./session.ts";
import type { Trial } from "./trial.ts";

const NO_PROBE = "Add --probe, and --new-order if the application takes only its own orders.";
const OWN_ORDERS_ONLY =
  "The probe saw no effect of a genuine event. If the application takes only its own orders, add --new-order.";
const GENUINE_FIRST = "A genuine event isn't fulfilled exactly once, so counts prove nothing. Fix that first.";
const STILL_BEHIND = "A genuine event sent last was never fulfilled, so its queue is slow or stuck. Raise --settle.";

const WHY_UNCOUNTED = {
  no_probe: NO_PROBE,
  own_orders_only: OWN_ORDERS_ONLY,
  genuine_first: GENUINE_FIRST,
  still_behind: STILL_BEHIND,
};

export const uncounted = (cause: UncountedCause): Effects => ({ cause, unseen: WHY_UNCOUNTED[cause] });

/** Quiet waits that an effect gets when there is reason to think that it is on its way. */
const PATIENCE = 2;

/** Sends a last genuine event. Until a queue has reached it, the counts before it aren't final. */
export async function sendMarker(session: Session): Promise<AuditOrder | undefined> {
  if (!session.counter) return undefined;
  const order = await session.order();
  // Asked again now that orders have been fulfilled: a probe that counts every order was still at 0 before.
  await session.counter.requireUnfulfilled(order);
  return (await session.send(await order.settle())).answer.acknowledged ? order : undefined;
}

/** `trials` begins with the genuine event's, whose count is judged even when it makes the others useless. */
export async function countEffects(
  session: Session,
  trials: Trial[],
  marker: AuditOrder | undefined,
): Promise<{ all: Effects; genuine?: Effects }> {
  if (!session.counter) return { all: uncounted("no_probe") };
  const orders = [...trials.flatMap(ordersToCount), ...(marker ? [marker] : [])];
  const isBehind = (counts: number[]) => marker !== undefined && counts[0] === 1 && counts.at(-1) === 0;
  const counts = await session.counter.steadyCounts(
    orders,
    (sofar, quietWaits) => isBehind(sofar) && quietWaits < PATIENCE,
  );
  const seen = { counts: new Map(orders.map((order, index) => [order, counts[index] ?? 0])) };
  if (counts[0] === 1) return { all: isBehind(counts) ? uncounted("still_behind") : seen, genuine: seen };
  return {
    all: uncounted(counts[0] === 0 && !session.settings.newOrder ? "own_orders_only" : "genuine_first"),
    genuine: seen,
  };
}

/** Adds the counts of a trial that ran after the others were counted. */
export async function countLate({ session, effectRules }: Trial, into: Map<AuditOrder, number>): Promise<void> {
  const isAwaited = (counts: number[], quietWaits: number) =>
    quietWaits < PATIENCE && effectRules.some(({ mayComeLate }, index) => mayComeLate && counts[index] === 0);
  const counts = await session.counter?.steadyCounts(
    effectRules.map(({ order }) => order),
    isAwaited,
  );
  for (const [index, { order }] of effectRules.entries()) into.set(order, counts?.[index] ?? 0);
}
