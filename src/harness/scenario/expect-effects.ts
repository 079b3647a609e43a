import type { Delivery } from "../../control/responses.ts";
import type { Probed, Reading } from "../../shared/config/app.ts";
import { excerpt, times } from "../../shared/text.ts";
import type { Doubt, EffectWatcher, Observation } from "../app/effects.ts";
import type { Rig } from "../rig.ts";
import type { BuiltIn } from "./built-in.ts";
import { timelineOf } from "./expect-log.ts";
import type { Judgement } from "./result.ts";
import type { Expectation } from "./schema.ts";
import type { Stage } from "./stage.ts";

export type EffectClaims = Pick<Expectation, "effects" | "state" | "forwarded">;

interface Counted {
  deliveryId: string;
  builtIn: BuiltIn | undefined;
  probed: Probed;
  /** A handler that has been sent the event may still be at work on it. */
  wasSent: boolean;
}

export const fulfilled = (count: number) => (count === 0 ? "never fulfilled" : `fulfilled ${times(count)}`);

/** `paid` also stands for whatever the application calls a genuine order that has been paid. */
const isState = (watcher: EffectWatcher | undefined, expected: string, actual = "") =>
  actual === expected || (expected === "paid" && (watcher?.isPaidState(actual) ?? false));

export function doubtOf({ rig }: Stage, doubt: Doubt): string {
  const advice = rig.settings.app.new_order
    ? ""
    : ` If the application takes only its own orders, add ${rig.named("new_order")}.`;
  const fate = doubt === "refused" ? "was refused" : "never took effect";
  return `A later genuine payment ${fate}, so nothing shows that the application has caught up.${advice}`;
}

/** No marker could get through an application that a step has stopped, broken or cut off from the gateway. */
export const isHindered = async (rig: Rig) => rig.isDownOnPurpose || (await rig.sim.apiFaults.list()).data.length > 0;

async function observe(
  { rig }: Stage,
  orders: Counted[],
  { effects = 0, state }: EffectClaims,
): Promise<Observation | undefined> {
  const watcher = rig.effects;
  if (!watcher || orders.length === 0) return undefined;
  const fallsShort = (reading: Reading) =>
    reading.effects < effects ||
    (state !== undefined && reading.state !== undefined && !isState(watcher, state, reading.state));
  const watched = orders.map(({ probed, wasSent }) => ({ ...probed, isAwaited: wasSent ? fallsShort : undefined }));
  return (await isHindered(rig)) ? watcher.observeAsItStands(watched) : watcher.observe(watched);
}

/** Waits until the real handlers have worked through what they were sent. Says why, if that can't be known. */
export async function letCatchUp(stage: Stage): Promise<string | undefined> {
  const { rig } = stage;
  const hasOwnOrders = rig.settings.app.new_order !== undefined;
  if (rig.handlers.size === 0 || (await rig.sim.deliveries.list({ limit: 1 })).data.length === 0) return undefined;
  if (!rig.effects || !hasOwnOrders || (await isHindered(rig))) {
    await rig.waiting.sleep(rig.effects?.workMs ?? rig.settings.app.settle ?? 0);
    return undefined;
  }
  const { doubt } = await rig.effects.observe([], [...rig.handlers.keys()]);
  return doubt && doubtOf(stage, doubt);
}

/** Judges what became of each selected order, with one wait for all the claims. What can't be seen is never passed. */
export async function judgeEffects(
  stage: Stage,
  selected: Delivery[],
  claims: EffectClaims,
): Promise<[EffectClaims, Judgement][]> {
  const { rig } = stage;
  const orders = selected.flatMap(({ id, endpoint_id, payment_id, external_id, status }): Counted[] => {
    const staged = stage.endpoints.find((endpoint) => endpoint.id === endpoint_id);
    if (!staged || !payment_id) return [];
    const probed = { payment_id, external_id: external_id ?? "", endpoint: staged.name };
    return [{ deliveryId: id, builtIn: staged.builtIn, probed, wasSent: status !== "pending" && status !== "held" }];
  });
  const real = orders.filter(({ builtIn }) => !builtIn);
  const seen = (claims.effects ?? claims.state) === undefined ? undefined : await observe(stage, real, claims);
  const readings = new Map(real.map((order, index) => [order, seen?.readings[index]]));

  async function actualOf(order: Counted, key: keyof EffectClaims) {
    if (key === "state") return readings.get(order)?.state;
    return order.builtIn ? order.builtIn[key]?.(order.probed.payment_id) : readings.get(order)?.effects;
  }

  async function judge(key: keyof EffectClaims, expected: string | number): Promise<Judgement> {
    if (orders.length === 0)
      return {
        verdict: "fail",
        message: `It selects no payment's delivery to an endpoint, so there is nothing to count.${stage.endpoints.length === 0 ? " The scenario lists no endpoints; only `hookladder test` adds shop by itself." : ""}`,
      };
    if (key === "forwarded" && orders.some(({ builtIn }) => !builtIn?.forwarded))
      return { verdict: "fail", message: "Only a built-in receiver with `forward` has a second system." };
    let isUnseen = false;
    for (const order of orders) {
      const actual = await actualOf(order, key);
      isUnseen ||= actual === undefined;
      if (
        actual === undefined ||
        actual === expected ||
        (key === "state" && isState(rig.effects, String(expected), String(actual)))
      )
        continue;
      const what =
        typeof actual === "string"
          ? `left as "${excerpt(actual)}"`
          : `${fulfilled(actual)}${key === "forwarded" ? " by the second system" : ""}`;
      const advice =
        !order.builtIn && actual === 0 && !rig.settings.app.new_order
          ? ` If the application takes only its own orders, add ${rig.named("new_order")}.`
          : "";
      const timeline = timelineOf(await stage.sim.deliveries.get(order.deliveryId));
      return {
        verdict: "fail",
        message: `The order was ${what}. ${key}: expected ${expected}, actual ${actual}.${advice}`,
        expected,
        actual,
        timeline,
      };
    }
    if (isUnseen && key === "state")
      return {
        verdict: "skip",
        message: `It needs a real handler, whose ${rig.named("probe")} prints {"effects": 1, "state": "paid"}.`,
      };
    if (isUnseen)
      return { verdict: "skip", message: `A real handler's effects can only be counted with ${rig.named("probe")}.` };
    return seen?.doubt && key !== "forwarded"
      ? { verdict: "skip", message: doubtOf(stage, seen.doubt) }
      : { verdict: "pass" };
  }

  const judged: [EffectClaims, Judgement][] = [];
  for (const key of ["effects", "state", "forwarded"] as const) {
    const expected = claims[key];
    if (expected !== undefined) judged.push([{ [key]: expected }, await judge(key, expected)]);
  }
  return judged;
}
