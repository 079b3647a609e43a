import type { Delivery } from "../../control/responses.ts";
import { times } from "../../shared/text.ts";
import { timelineOf } from "./expect-log.ts";
import type { Judgement } from "./result.ts";
import type { Stage } from "./stage.ts";

type Key = "effects" | "forwarded";

function complaint(stage: Stage, key: Key, isReal: boolean, expected: number, actual: number): string {
  const what = `${actual === 0 ? "never fulfilled" : `fulfilled ${times(actual)}`}${key === "forwarded" ? " by the second system" : ""}`;
  const advice = stage.makeOrder
    ? "If its work is slow, raise --settle."
    : "If the application takes only its own orders, add --new-order.";
  return `The order was ${what}. ${key}: expected ${expected}, actual ${actual}.${isReal && actual === 0 ? ` ${advice}` : ""}`;
}

/** Judges how many times each selected order was fulfilled. What can't be seen is skipped, never passed. */
export async function judgeEffects(stage: Stage, selected: Delivery[], key: Key, expected: number): Promise<Judgement> {
  const orders = selected.flatMap(({ id, endpoint_id, payment_id, external_id }) => {
    const staged = stage.endpoints.find((endpoint) => endpoint.id === endpoint_id);
    if (!staged || !payment_id) return [];
    return [
      { id, builtIn: staged.builtIn, probed: { payment_id, external_id: external_id ?? "", endpoint: staged.name } },
    ];
  });
  if (orders.length === 0)
    return {
      verdict: "fail",
      message: "It selects no payment's delivery to an endpoint, so there is nothing to count.",
    };
  if (key === "forwarded" && orders.some(({ builtIn }) => !builtIn?.forwarded)) {
    return { verdict: "fail", message: "Only a built-in receiver with `forward` has a second system." };
  }

  const real = orders.filter(({ builtIn }) => !builtIn);
  const probed = await stage.counter?.steadyCounts(real.map((order) => order.probed));
  for (const order of orders) {
    const actual = order.builtIn ? await order.builtIn[key]?.(order.probed.payment_id) : probed?.[real.indexOf(order)];
    if (actual === undefined || actual === expected) continue;
    const timeline = timelineOf(await stage.sim.deliveries.get(order.id));
    return {
      verdict: "fail",
      message: complaint(stage, key, !order.builtIn, expected, actual),
      expected,
      actual,
      timeline,
    };
  }
  return real.length > 0 && !probed
    ? { verdict: "skip", message: "A real handler's effects can only be counted with --probe." }
    : { verdict: "pass" };
}
