import { cannotRun, notFound } from "../../shared/errors.ts";
import { exactDuration } from "../../shared/time.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import { freshExternalId, type Order } from "../app/orders.ts";
import { realUrlOf } from "./bindings.ts";
import type { Actions } from "./schema.ts";
import type { Stage } from "./stage.ts";

/** Has the probe say that an order is unfulfilled, at each real handler whose effects will be counted. */
async function proveFresh(stage: Stage, external_id: string, payment_id: string): Promise<void> {
  if (!stage.counter || stage.probedOrders.has(external_id || payment_id)) return;
  stage.probedOrders.add(external_id || payment_id);
  const { specs, steps } = stage.scenario;
  // Every endpoint of the scenario, since one that is added later can still get this payment.
  for (const [name, spec] of specs) {
    const isReal =
      realUrlOf(name, spec, stage.bindings) ?? steps.some(({ update }) => update?.endpoint === name && update.url);
    const isCounted = steps.some(({ expect }) => expect?.effects !== undefined && (expect.endpoint ?? name) === name);
    if (isReal && isCounted) await stage.counter.requireUnfulfilled({ external_id, payment_id, endpoint: name });
  }
}

/** The step's own values, under those of the application's order. */
async function nextOrder(stage: Stage, own: Partial<Order> & { mode?: Mode }) {
  const made: Partial<Order> = (await stage.makeOrder?.(stage.sim, stage.env)) ?? {};
  const { pendingIn } = made;
  if (pendingIn && pendingIn !== (own.mode ?? "test")) {
    throw cannotRun(
      "command_output",
      `--new-order made a ${pendingIn} transaction, but this step is in the other mode. Check the application's API key.`,
    );
  }
  const external_id = made.external_id ?? (pendingIn ? "" : (own.external_id ?? freshExternalId()));
  const payment_id = made.payment_id ?? own.payment_id ?? stage.gateway.ids.payment.make();
  await proveFresh(stage, external_id, payment_id);
  return {
    exists: pendingIn !== undefined,
    order: { external_id, payment_id, amount: made.amount ?? own.amount, currency: made.currency ?? own.currency },
  };
}

export async function pay(stage: Stage, { as, count = 1, ...payment }: Actions["pay"]): Promise<void> {
  const ids: string[] = [];
  if (as) stage.payments.set(as, ids);
  while (ids.length < count) {
    const { exists, order } = await nextOrder(stage, payment);
    if (exists) await stage.sim.payments.settle(order.payment_id, { outcome: payment.outcome, set: payment.set });
    else await stage.sim.pay({ ...payment, ...order });
    ids.push(order.payment_id);
  }
}

export async function create(stage: Stage, { as, expires_in, ...payment }: Actions["create"]): Promise<void> {
  const { exists, order } = await nextOrder(stage, payment);
  if (!exists)
    await stage.sim.payments.create({
      ...payment,
      ...order,
      ...(expires_in && { expires_in: exactDuration(expires_in) }),
    });
  if (as) stage.payments.set(as, [order.payment_id]);
}

export async function settle(
  { sim, payments }: Stage,
  { payment, as, ...settlement }: Actions["settle"],
): Promise<void> {
  const ids = payment
    ? (payments.get(payment) ?? [])
    : (await sim.payments.list({ status: "pending", limit: 1 })).data.map(({ id }) => id);
  if (ids.length === 0) throw notFound("There is no pending payment to settle.");
  if (as) payments.set(as, ids);
  for (const id of ids) await sim.payments.settle(id, settlement);
}
