// Compares the application with the gateway: one effect for each paid order, none for any other, and books that balance.

import { unpaidOutcomesOf } from "../../gateways/gateway.ts";
import type { Probed, Reading } from "../../shared/config/app.ts";
import { excerpt, times } from "../../shared/text.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import type { EffectWatcher } from "../app/effects.ts";
import { imbalance } from "../app/invariant.ts";
import type { Booked, Discrepancy, DiscrepancyKind } from "./discrepancy.ts";
import { isHindered } from "./expect-effects.ts";
import { timelineOf } from "./expect-log.ts";
import { resendExhausted } from "./heal.ts";
import type { Judgement } from "./result.ts";
import type { Stage } from "./stage.ts";

const SHOWN = 5;
const FIRST_SLICE_MS = 100;
const LEAST_MARKER_MS = SECOND_MS;
/** With nothing to recover from, only slowness could keep an effect behind a later payment's. */
const UNDISTURBED = { leastMs: 10 * SECOND_MS, timesItsWork: 5 };

function bookedOrders({ rig, made, paidLate }: Stage): Booked[] {
  const orders = new Map<string, Booked>();
  for (const { name: endpoint, mode } of rig.handlers.values()) {
    for (const { name, external_id, payment_id } of made) {
      const payment = rig.internals.payment(payment_id);
      if (payment.mode !== mode) continue;
      const key = JSON.stringify([endpoint, external_id || payment_id]);
      const order = orders.get(key) ?? {
        name: name ?? (external_id || payment_id),
        endpoint,
        external_id,
        payment_id,
        isPaid: false,
        hasLapsed: false,
        paymentIds: [],
      };
      if (payment.status === "succeeded" && !order.isPaid) Object.assign(order, { isPaid: true, payment_id });
      order.hasLapsed ||= paidLate.has(payment_id) || payment.status === "expired" || payment.status === "failed";
      order.paymentIds.push(payment_id);
      orders.set(key, order);
    }
  }
  return [...orders.values()];
}

export function discrepancyOf(
  watcher: EffectWatcher,
  order: Booked,
  { effects, state }: Reading,
): Discrepancy | undefined {
  const found = (kind: DiscrepancyKind, what: string) => ({
    kind,
    order,
    what: `Order ${excerpt(order.name)} ${what}`,
  });
  const looksPaid = state !== undefined && watcher.knowsPaidState ? watcher.isPaidState(state) : order.isPaid;
  if (!order.isPaid && effects > 0) return found("unpaid", "was fulfilled without being paid");
  if (effects > 1) return found("doubled", `was fulfilled ${times(effects)}`);
  if (order.isPaid && effects === 0) return found("lost", "was paid and never fulfilled");
  const { unpaid, lapsed } = watcher.states;
  // An order that was paid late may rightly have a state of its own, as long as that is no unpaid order's.
  const isOwnState =
    order.isPaid && order.hasLapsed && lapsed.size > 0 && !lapsed.has(state ?? "") && !unpaid.has(state ?? "");
  if (looksPaid === order.isPaid || isOwnState) return undefined;
  return found("state", `was ${order.isPaid ? "paid" : "never paid"} and left as "${excerpt(state ?? "")}"`);
}

/** Lets a fresh order expire, and another fail, to see what the application calls them. */
async function learnLapsedStates({ rig, gateway }: Stage, watcher: EffectWatcher): Promise<void> {
  const orders: Probed[] = [];
  for (const handler of rig.handlers.values()) {
    for (const outcome of unpaidOutcomesOf(gateway)) {
      const order = await rig.openOrder(handler);
      await rig.courier.send(handler, await order.settle(outcome));
      orders.push(order);
    }
  }
  for (const { state = "" } of (await watcher.observe(orders)).readings) watcher.states.lapsed.add(state);
}

function wholeWaitMs({ rig, outline }: Stage, { limitMs, workMs }: EffectWatcher): number {
  if (outline.disturbs || rig.settings.app.effect_timeout !== undefined) return limitMs;
  return Math.min(limitMs, Math.max(UNDISTURBED.leastMs, UNDISTURBED.timesItsWork * workMs));
}

/**
 * A ladder's hours have passed in milliseconds, and a lock or a circuit breaker goes by real time. So while anything
 * is missing, what the application has refused is offered again.
 */
async function awaitOrders(stage: Stage, watcher: EffectWatcher, orders: Booked[]): Promise<Discrepancy[]> {
  const {
    rig,
    judging: { brief },
  } = stage;
  const startedAt = stopwatchMs();
  const wholeMs = wholeWaitMs(stage, watcher);
  const waitFor = (kind: DiscrepancyKind) => (brief?.kinds.has(kind) ? Math.min(brief.ms, wholeMs) : wholeMs);
  const leftFor = (found: Discrepancy | undefined) =>
    found && (found.kind === "stuck" || (found.order?.isPaid && found.kind !== "doubled"))
      ? waitFor(found.kind) - (stopwatchMs() - startedAt)
      : 0;
  const watched = orders.map((order) => ({
    ...order,
    isAwaited: (reading: Reading) => leftFor(discrepancyOf(watcher, order, reading)) > 0,
  }));
  const markerMs = brief?.kinds.has("stuck") ? Math.max(LEAST_MARKER_MS, brief.ms) : watcher.limitMs;

  // Most schedules are right at the first look, which waits for nothing but the marker.
  for (let sliceMs = 0; ; sliceMs = Math.max(FIRST_SLICE_MS, 2 * sliceMs)) {
    const { readings, doubt } = await watcher.observe(sliceMs === 0 ? orders : watched, [...rig.handlers.keys()], {
      markerMs,
      ordersMs: sliceMs,
    });
    const found = orders.flatMap(
      (order, index) => (readings[index] && discrepancyOf(watcher, order, readings[index])) ?? [],
    );
    const isStateInDoubt = found.some(({ kind, order }) => kind === "state" && order?.isPaid && order.hasLapsed);
    if (!doubt && isStateInDoubt && watcher.states.lapsed.size === 0 && unpaidOutcomesOf(stage.gateway).length > 0)
      await learnLapsedStates(stage, watcher);
    else if (doubt) {
      const stuck: Discrepancy = {
        kind: "stuck",
        what: `A later genuine payment ${doubt === "refused" ? "was refused" : "never took effect"}`,
      };
      // What is missing then is only waiting behind it.
      if (doubt === "unfulfilled" || leftFor(stuck) <= 0)
        return [...found.filter(({ kind }) => kind === "doubled" || kind === "unpaid"), stuck];
      await rig.waiting.sleep(Math.min(sliceMs, leftFor(stuck)));
    } else if (found.every((each) => leftFor(each) <= 0)) return found;
    await resendExhausted(stage);
  }
}

async function timelineFor(stage: Stage, { paymentIds, endpoint }: Booked): Promise<string[]> {
  const deliveries = (await stage.select({ endpoint })).filter(({ payment_id }) =>
    paymentIds.includes(payment_id ?? ""),
  );
  return (await Promise.all(deliveries.map(({ id }) => stage.sim.deliveries.get(id)))).flatMap(timelineOf);
}

export async function reconcile(stage: Stage, afterMs = 0): Promise<Judgement> {
  const { rig, judging } = stage;
  if (!rig.effects || rig.handlers.size === 0)
    return { verdict: "skip", message: `It needs a real handler, and ${rig.named("probe")}.` };
  if (await isHindered(rig))
    return {
      verdict: "error",
      message: "The application is still stopped, broken or cut off. Add a heal step before this one.",
    };
  await rig.waiting.sleep(afterMs);
  const [startedAt, orders] = [stopwatchMs(), bookedOrders(stage)];
  const discrepancies = await awaitOrders(stage, rig.effects, orders);
  stage.reconciled = { orders, discrepancies, waitedMs: stopwatchMs() - startedAt };
  // An order that is wrong may well unbalance the books, which would be the same fault told twice.
  const detail = discrepancies.length > 0 || judging.ignoresInvariant ? undefined : await imbalance(rig);
  if (detail) discrepancies.push({ kind: "invariant", what: "The invariant doesn't hold", detail });
  const [first] = discrepancies;
  if (!first) return { verdict: "pass" };
  const lines = discrepancies.slice(0, SHOWN).map(({ what, detail }) => `${what}.${detail ? ` ${detail}` : ""}`);
  const shown = first.order ?? (first.kind === "stuck" ? orders[0] : undefined);
  const more = discrepancies.length > SHOWN ? [`And ${discrepancies.length - SHOWN} more.`] : [];
  return {
    verdict: "fail",
    message: [...lines, ...more].join("\n"),
    timeline: shown && (await timelineFor(stage, shown)),
  };
}
