// The steps that follow a checkout: the buyer's return, a refund and a dispute.

import { badInput } from "../../shared/errors.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { APP_ENDPOINT } from "../app/handlers.ts";
import { openAsBuyer, returnPathOf } from "../run/returning.ts";
import type { Actions } from "./schema.ts";
import type { ScenarioState } from "./state.ts";

export async function comeBack(play: ScenarioState, { payment, as_paid }: Actions["return"]): Promise<void> {
  const [{ context }, { payment_id }] = [play, play.payment(payment)];
  const path = await returnPathOf(context, payment_id, { claimsPaid: as_paid });
  if (!path) {
    const hint = as_paid ? "" : " For the page of a paid order, add as_paid: true.";
    throw badInput(`${play.gateway.title} has no page to send the buyer of "${payment}" back to.${hint}`, "no_return");
  }
  await openAsBuyer(context, payment_id, path);
}

export async function refund(
  play: ScenarioState,
  { payment, amount, once_fulfilled }: Actions["refund"],
): Promise<void> {
  const [{ effects }, order] = [play.context, play.payment(payment)];
  if (once_fulfilled && effects) {
    const withinMs = Math.max(SECOND_MS, 3 * effects.workMs);
    if ((await effects.unfulfilledAfter([{ ...order, endpoint: APP_ENDPOINT }], withinMs)).length > 0) return;
  }
  await play.sim.refunds.create({ payment_id: order.payment_id, amount });
}

export async function dispute(play: ScenarioState, { payment, status = "open" }: Actions["dispute"]): Promise<void> {
  const [{ disputes, payments }, { payment_id }] = [play.sim, play.payment(payment)];
  if (status === "open" || !(await payments.get(payment_id)).dispute) await disputes.open(payment_id);
  if (status !== "open") await disputes.resolve(payment_id, status);
}
