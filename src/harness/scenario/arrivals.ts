import type { Attempt, DeliveryDetail } from "../../control/responses.ts";
import { AFTER_ARRIVAL } from "../../transport/failures.ts";
import type { Expectation } from "./schema.ts";
import type { ScenarioState } from "./state.ts";

export function reachedHandler({ fault, error }: Attempt): boolean {
  if (fault === "refuse" || fault === "timeout" || fault === "status") return false;
  return error === null || AFTER_ARRIVAL.includes(error.code);
}

/** Steps at one simulated time still come one after another, so each arrival is noted with its step. */
export function watchArrivals(play: ScenarioState): (() => void) | undefined {
  if (!play.scenario.placed.some(({ step: { expect } }) => expect?.before ?? expect?.after)) return undefined;
  return play.context.internals.onRequest(({ delivery: { id }, attempt }) => {
    // Steps that didn't wait for their answers share a number with the one that did.
    if (reachedHandler(attempt) && !play.arrivalSteps.has(id)) play.arrivalSteps.set(id, play.stepEnds.length);
  });
}

function compareArrivals({ arrivalSteps }: ScenarioState, a: DeliveryDetail, b: DeliveryDetail): string {
  const [first, second] = [a, b].map(({ attempts }) => attempts.find(reachedHandler));
  if (!first) return "it never arrived";
  if (!second) return "the other never arrived";
  const lead =
    Date.parse(second.at) - Date.parse(first.at) || (arrivalSteps.get(b.id) ?? 0) - (arrivalSteps.get(a.id) ?? 0);
  return lead === 0 ? "sent at the same moment, in no fixed order" : lead > 0 ? "before" : "after";
}

/** `wanted` when the delivery arrived so against all the others; else what happened. */
export async function arrivalOrder(
  play: ScenarioState,
  delivery: DeliveryDetail,
  expectation: Expectation,
  wanted: "before" | "after",
): Promise<string> {
  const { endpoint, payment, event, mode } = expectation;
  const others = (await play.select({ endpoint, payment, event, mode, ...expectation[wanted] })).filter(
    ({ id }) => id !== delivery.id,
  );
  for (const { id } of others) {
    const order = compareArrivals(play, delivery, await play.sim.deliveries.get(id));
    if (order !== wanted) return order;
  }
  return others.length > 0 ? wanted : "there is no other delivery to compare with";
}
