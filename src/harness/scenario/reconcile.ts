// Compares the application with the gateway: one effect for each paid order, none for any other, and books that balance.

import type { Delivery } from "../../control/responses.ts";
import { type Gateway, unpaidOutcomesOf } from "../../gateways/gateway.ts";
import type { Probed } from "../../shared/config/app.ts";
import { refundedOf, type StoredPayment } from "../../shared/payment.ts";
import { excerpt, times } from "../../shared/text.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { settingName } from "../app/settings.ts";

import { awaitingEffect, type Doubt, type EffectWatcher } from "../observe/effects.ts";
import { imbalance } from "../observe/invariant.ts";
import { evidenceFor, isPartial } from "../verdict/evidence.ts";
import { type Fact, factOf, judge, type Reading } from "../verdict/judge.ts";
import { driftIn } from "./expect-effects.ts";
import { timelineOf } from "./expect-log.ts";
import { resendExhausted } from "./heal.ts";
import type { Booked, Mismatch, MismatchKind } from "./mismatch.ts";
import type { Judgement } from "./result.ts";
import { BOOKS_WERE_OFF, type ScenarioState } from "./state.ts";

const SHOWN = 5;
const FIRST_SLICE_MS = 100;
const LEAST_SENTINEL_MS = SECOND_MS;

function reversalsOf(payment: StoredPayment, { testing }: Gateway): Fact[] {
  const refunded = refundedOf(payment);
  if (payment.details.dispute || (refunded > 0 && testing.whyNoRefunds)) return ["reversed"];
  return refunded === 0 ? [] : [refunded < payment.amount ? "part-refunded" : "refunded"];
}

function bookedOrders({ context, made, paidLate }: ScenarioState): Booked[] {
  const orders = new Map<string, Booked>();
  for (const { name: endpoint, mode } of context.handlers.values()) {
    for (const { name, external_id, payment_id } of made) {
      const payment = context.internals.payment(payment_id);
      if (payment.mode !== mode) continue;
      const key = JSON.stringify([endpoint, external_id || payment_id]);
      const order = orders.get(key) ?? {
        name: name ?? (external_id || payment_id),
        endpoint,
        external_id,
        payment_id,
        history: [],
        paymentIds: [],
      };
      const { history } = order;
      const fact = factOf(payment.status);
      history.push(...(paidLate.get(payment_id) ?? []));
      if (fact === "paid" && !history.includes(fact)) order.payment_id = payment_id;
      if (fact !== "pending" && !history.includes(fact)) history.push(fact);
      if (fact === "paid") history.push(...reversalsOf(payment, context.gateway));
      order.paymentIds.push(payment_id);
      orders.set(key, order);
    }
  }
  return [...orders.values()].map((order) => (order.history.length > 0 ? order : { ...order, history: ["pending"] }));
}

const isPaid = (order: Booked | undefined) => order?.history.includes("paid");

/** A scenario may well call its order "order". */
const subjectOf = (name: string) =>
  /^orders?$/i.test(name) ? "An order" : /^order/i.test(name) ? `"${name}"` : `Order ${name}`;

export function mismatchOf({ states }: EffectWatcher, order: Booked, reading: Reading): Mismatch | undefined {
  const found = judge(order.history, [reading], states);
  const evidence = found && evidenceFor(found, [reading]).trim();
  const told = (kind: MismatchKind, what: string) => ({
    kind,
    order,
    what: `${subjectOf(excerpt(order.name))} ${what}`,
    evidence,
  });
  if (found?.kind === "state")
    return told(
      "state",
      `was ${order.history.includes("refunded") ? "refunded" : isPaid(order) ? "paid" : "never paid"} and left as "${excerpt(found.state)}"`,
    );
  if (found?.kind === "unpaid") return told("unpaid", "was fulfilled without being paid");
  if (found?.kind === "doubled") return told("doubled", `was fulfilled ${times(found.count)}`);
  return found && told("lost", `was paid and ${isPartial([reading]) ? "only partly" : "never"} fulfilled`);
}

/** Lets a fresh order expire, and another fail, to see what the application calls them. */
async function learnEndedStates({ context, gateway }: ScenarioState, watcher: EffectWatcher): Promise<void> {
  const orders: Probed[] = [];
  for (const handler of context.handlers.values()) {
    for (const outcome of unpaidOutcomesOf(gateway)) {
      const order = await context.orders.openOne(handler);
      await context.sender.send(handler, await order.settle(outcome));
      orders.push(order);
    }
  }
  watcher.states.ended = new Set((await watcher.observe(orders)).readings.map(({ state = "" }) => state));
}

/** Refunds a fresh order, to see what the application calls that. */
async function learnRefundedState({ context }: ScenarioState, watcher: EffectWatcher): Promise<void> {
  const handler = context.handlers.principal;
  if (!handler) return;
  const order = await context.orders.openOne(handler);
  await context.sender.sendWhole(handler, await order.settle());
  await watcher.observe([awaitingEffect(order)]);
  for (const event of await order.refund()) await context.sender.send(handler, event);
  watcher.noteRefunded((await watcher.observe([order])).readings[0]);
}

async function wholeWaitMs(play: ScenarioState, { patience }: EffectWatcher, doubt?: Doubt): Promise<number> {
  const isOwed = ({ status }: Delivery) => status === "exhausted" || status === "retrying";
  const wasRefused = doubt !== undefined || (await play.select({})).some(isOwed);
  return patience.forMissingEffect({ ...play.circumstances, wasRefused });
}

/**
 * A ladder's hours have passed in milliseconds, and a lock or a circuit breaker goes by real time. So while anything
 * is missing, what the application has refused is offered again.
 */
async function awaitOrders(play: ScenarioState, watcher: EffectWatcher, orders: Booked[]): Promise<Mismatch[]> {
  const {
    context,
    reconcileOptions: { brief },
  } = play;
  const startedAt = stopwatchMs();
  let wholeMs = 0;
  const waitFor = (kind: MismatchKind) => (brief?.kinds.has(kind) ? Math.min(brief.ms, wholeMs) : wholeMs);
  const leftFor = (found: Mismatch | undefined) =>
    found && (found.kind === "stuck" || (isPaid(found.order) && found.kind !== "doubled"))
      ? waitFor(found.kind) - (stopwatchMs() - startedAt)
      : 0;
  const watched = orders.map((order) => ({
    ...order,
    isAwaited: (reading: Reading) => leftFor(mismatchOf(watcher, order, reading)) > 0,
  }));
  const sentinelMs = brief?.kinds.has("stuck") ? Math.max(LEAST_SENTINEL_MS, brief.ms) : watcher.limitMs;

  // Most schedules are right at the first look, which waits for nothing but the sentinel.
  for (let sliceMs = 0; ; sliceMs = Math.max(FIRST_SLICE_MS, 2 * sliceMs)) {
    const { readings, doubt } = await watcher.observe(sliceMs === 0 ? orders : watched, [...context.handlers.keys()], {
      sentinelMs,
      ordersMs: sliceMs,
    });
    const found = orders.flatMap(
      (order, index) => (readings[index] && mismatchOf(watcher, order, readings[index])) ?? [],
    );
    if (doubt || found.length > 0) wholeMs = Math.max(wholeMs, await wholeWaitMs(play, watcher, doubt));
    const isStateInDoubt = found.some(
      ({ kind, order }) => kind === "state" && isPaid(order) && order?.history.length !== 1,
    );
    if (!doubt && isStateInDoubt && !watcher.states.ended && unpaidOutcomesOf(play.gateway).length > 0)
      await learnEndedStates(play, watcher);
    else if (doubt) {
      const stuck: Mismatch = {
        kind: "stuck",
        what: `A later genuine payment ${doubt === "refused" ? "was refused" : "never took effect"}`,
      };
      // What is missing then is only waiting behind it.
      if (doubt === "unfulfilled" || leftFor(stuck) <= 0)
        return [...found.filter(({ kind }) => kind === "doubled" || kind === "unpaid"), stuck];
      await context.waiting.sleep(Math.min(sliceMs, leftFor(stuck)));
    } else if (found.every((each) => leftFor(each) <= 0)) return found;
    await resendExhausted(play);
  }
}

async function timelineFor(play: ScenarioState, { paymentIds, endpoint }: Booked): Promise<string[]> {
  const deliveries = (await play.select({ endpoint })).filter(({ payment_id }) =>
    paymentIds.includes(payment_id ?? ""),
  );
  return (await Promise.all(deliveries.map(({ id }) => play.sim.deliveries.get(id)))).flatMap((each) =>
    timelineOf(play, each),
  );
}

export async function reconcile(play: ScenarioState, afterMs = 0): Promise<Judgement> {
  const { context, reconcileOptions } = play;
  if (!context.effects || context.handlers.size === 0)
    return { verdict: "skip", message: `It needs a real handler, and ${settingName(context.settings, "probe")}.` };
  if (await context.faults.isAnyApplied())
    return {
      verdict: "error",
      message: "The application is still stopped, broken or cut off. Add a heal step before this one.",
    };
  await context.waiting.sleep(afterMs);
  const orders = bookedOrders(play);
  const hasRefund = orders.some(({ history }) => history.includes("refunded") || history.includes("part-refunded"));
  if (hasRefund && context.effects.knowsPaidState && context.effects.states.refunded === undefined)
    await learnRefundedState(play, context.effects);
  const startedAt = stopwatchMs();
  const mismatches = await awaitOrders(play, context.effects, orders);
  play.reconciled = { orders, mismatches, waitedMs: stopwatchMs() - startedAt };
  // An order that is wrong may well unbalance the books, which would be the same fault told twice.
  const detail =
    mismatches.length > 0 || reconcileOptions.ignoresInvariant
      ? undefined
      : ((await driftIn(play)) ?? (play.wereBooksOff ? undefined : await imbalance(context)));
  if (detail) mismatches.push({ kind: "invariant", what: "The invariant doesn't hold", detail });
  const [first] = mismatches;
  if (!first)
    return play.wereBooksOff
      ? { verdict: "skip", message: `Its orders are right. ${BOOKS_WERE_OFF}` }
      : { verdict: "pass" };
  const lines = mismatches
    .slice(0, SHOWN)
    .map(({ what, detail, evidence }) => [`${what}.`, detail ?? evidence].filter(Boolean).join(" "));
  const shown = first.order ?? (first.kind === "stuck" ? orders[0] : undefined);
  const more = mismatches.length > SHOWN ? [`And ${mismatches.length - SHOWN} more.`] : [];
  return {
    verdict: "fail",
    harm: first.kind,
    message: [...lines, ...more].join("\n"),
    timeline: shown && (await timelineFor(play, shown)),
  };
}
