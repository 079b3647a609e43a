import type { Delivery } from "../../control/responses.ts";
import type { Probed } from "../../shared/config/app.ts";
import { excerpt, times } from "../../shared/text.ts";
import { ownOrdersAdvice, settingName } from "../app/settings.ts";
import type { Doubt, Observation, Watched } from "../observe/effects.ts";
import { harmOf } from "../verdict/check.ts";
import { evidenceFor } from "../verdict/evidence.ts";
import { judgeClaim, type Reading } from "../verdict/judge.ts";
import type { BuiltIn } from "./built-in.ts";
import { timelineOf } from "./expect-log.ts";
import type { Judgement } from "./result.ts";
import type { Expectation } from "./schema.ts";
import type { ScenarioState } from "./state.ts";

export type EffectClaims = Pick<Expectation, "effects" | "state" | "forwarded">;

interface Counted {
  deliveryId: string;
  builtIn: BuiltIn | undefined;
  probed: Probed;
  /** A handler that has been sent the event may still be at work on it. */
  wasSent: boolean;
}

export const fulfilled = (count: number) => (count === 0 ? "never fulfilled" : `fulfilled ${times(count)}`);

export function doubtOf({ context }: ScenarioState, doubt: Doubt): string {
  const fate = doubt === "refused" ? "was refused" : "never took effect";
  return `A later genuine payment ${fate}, so nothing shows that the application has caught up.${ownOrdersAdvice(context.settings)}`;
}

function watchedFor({ context }: ScenarioState, orders: Counted[], { effects = 0, state }: EffectClaims): Watched[] {
  const states = context.effects?.states;
  const fallsShort = (reading: Reading) =>
    judgeClaim({ effects }, reading, states)?.kind === "lost" || judgeClaim({ state }, reading, states) !== undefined;
  return orders.map(({ probed, wasSent }) => ({ ...probed, isAwaited: wasSent ? fallsShort : undefined }));
}

export async function observe(
  { context, circumstances }: ScenarioState,
  watched: Watched[],
): Promise<Observation | undefined> {
  const watcher = context.effects;
  if (!watcher || watched.length === 0) return undefined;
  return (await context.faults.isAnyApplied())
    ? watcher.observeAsItStands(watched)
    : watcher.observe(watched, undefined, circumstances);
}

/** How the learned totals are off. A fault may hold them up. */
export async function driftIn({ context, outline }: ScenarioState): Promise<string | undefined> {
  if (outline.movesTotals || (await context.faults.isAnyApplied())) return undefined;
  const drift = await context.learning?.ledger.close();
  return drift?.isDebatable ? undefined : drift?.what;
}

/** Waits until the real handlers have worked through what they were sent. Says why, if that can't be known. */
export async function letCatchUp(play: ScenarioState): Promise<string | undefined> {
  const { context } = play;
  const hasOwnOrders = context.settings.app.new_order !== undefined;
  if (context.handlers.size === 0 || (await context.sim.deliveries.list({ limit: 1 })).data.length === 0)
    return undefined;
  if (!context.effects || !hasOwnOrders || (await context.faults.isAnyApplied())) {
    await context.waiting.sleep(context.effects?.workMs ?? context.settings.app.settle ?? 0);
    return undefined;
  }
  const { doubt } = await context.effects.observe([], [...context.handlers.keys()]);
  return doubt && doubtOf(play, doubt);
}

/** The orders to observe for these claims, and how to judge them then. What can't be seen is never passed. */
export function effectsClaimed(play: ScenarioState, selected: Delivery[], claims: EffectClaims) {
  const orders = selected.flatMap(({ id, endpoint_id, payment_id, external_id, status }): Counted[] => {
    const added = play.endpoints.find((endpoint) => endpoint.id === endpoint_id);
    if (!added || !payment_id) return [];
    const probed = { payment_id, external_id: external_id ?? "", endpoint: added.name };
    return [{ deliveryId: id, builtIn: added.builtIn, probed, wasSent: status !== "pending" && status !== "held" }];
  });
  const real = orders.filter(({ builtIn }) => !builtIn);
  const watched = (claims.effects ?? claims.state) === undefined ? [] : watchedFor(play, real, claims);
  const isAllReal = real.length === orders.length && claims.forwarded === undefined;
  return { watched, isAllReal, judge: (seen: Observation | undefined) => judgeEffects(play, orders, claims, seen) };
}

async function judgeEffects(
  play: ScenarioState,
  orders: Counted[],
  claims: EffectClaims,
  seen: Observation | undefined,
): Promise<[EffectClaims, Judgement][]> {
  const { context } = play;
  const real = orders.filter(({ builtIn }) => !builtIn);
  const readings = new Map(real.map((order, index) => [order, seen?.readings[index]]));

  async function readingOf(order: Counted, key: keyof EffectClaims): Promise<Reading | undefined> {
    if (!order.builtIn || key === "state") return readings.get(order);
    const count = await order.builtIn[key]?.(order.probed.payment_id);
    return count === undefined ? undefined : { counts: { [key]: count } };
  }

  async function judgeKey(key: keyof EffectClaims, expected: string | number): Promise<Judgement> {
    if (orders.length === 0)
      return {
        verdict: "fail",
        message: `It selects no payment's delivery to an endpoint, so there is nothing to count.${play.endpoints.length === 0 ? " The scenario lists no endpoints; only `hookladder test` adds shop by itself." : ""}`,
      };
    if (key === "forwarded" && orders.some(({ builtIn }) => !builtIn?.forwarded))
      return { verdict: "fail", message: "Only a built-in receiver with `forward` has a second system." };
    let isUnseen = false;
    for (const order of orders) {
      const reading = await readingOf(order, key);
      isUnseen ||= (key === "state" ? reading?.state : reading) === undefined;
      const claim = typeof expected === "string" ? { state: expected } : { effects: expected };
      const found = reading && judgeClaim(claim, reading, context.effects?.states);
      if (!found) continue;
      const actual = found.kind === "state" ? found.state : found.count;
      const what =
        typeof actual === "string"
          ? `left as "${excerpt(actual)}"`
          : `${fulfilled(actual)}${key === "forwarded" ? " by the second system" : ""}`;
      const advice = !order.builtIn && actual === 0 ? ownOrdersAdvice(context.settings) : "";
      const timeline = play.putOff ? undefined : timelineOf(play, await play.sim.deliveries.get(order.deliveryId));
      return {
        verdict: "fail",
        harm: harmOf(found),
        message: `The order was ${what}, where the line expects ${typeof expected === "string" ? `"${excerpt(expected)}"` : times(expected)}.${evidenceFor(found, reading ? [reading] : [])}${advice}`,
        expected,
        actual,
        timeline,
      };
    }
    if (isUnseen && key === "state")
      return {
        verdict: "skip",
        message: `It needs a real handler, whose ${settingName(context.settings, "probe")} prints {"effects": 1, "state": "paid"}.`,
      };
    if (isUnseen)
      return {
        verdict: "skip",
        message: `A real handler's effects can only be counted with ${settingName(context.settings, "probe")}.`,
      };
    if (seen?.doubt && key !== "forwarded") return { verdict: "skip", message: doubtOf(play, seen.doubt) };
    const drift = seen && key === "effects" && (await driftIn(play));
    return drift
      ? { verdict: "fail", harm: "invariant", message: `The books don't balance: ${drift}` }
      : { verdict: "pass" };
  }

  const judged: [EffectClaims, Judgement][] = [];
  for (const key of ["effects", "state", "forwarded"] as const) {
    const expected = claims[key];
    if (expected !== undefined) judged.push([{ [key]: expected }, await judgeKey(key, expected)]);
  }
  return judged;
}
