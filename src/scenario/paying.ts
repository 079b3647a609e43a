import { freshExternalId, type Order } from "../application/orders.ts";
import { newPaymentId } from "../provider/ids.ts";
import type { Actions } from "./schema.ts";
import type { Stage } from "./stage.ts";

/** Has the probe say that an order is unfulfilled, at each real handler whose effects will be counted. */
async function proveFresh(stage: Stage, external_id: string, payment_id: string): Promise<void> {
  if (!stage.counter || stage.probedOrders.has(external_id)) return;
  stage.probedOrders.add(external_id);
  for (const { name, builtIn } of stage.endpoints) {
    const isCounted = stage.scenario.steps.some(
      ({ expect }) => expect?.effects !== undefined && (expect.endpoint ?? name) === name,
    );
    if (!builtIn && isCounted) await stage.counter.demandUnfulfilled({ external_id, payment_id, endpoint: name });
  }
}

export async function pay(stage: Stage, { as, count = 1, ...payment }: Actions["pay"]): Promise<void> {
  const ids: string[] = [];
  if (as) stage.payments.set(as, ids);
  while (ids.length < count) {
    const order: Partial<Order> = (await stage.makeOrder?.(stage.env)) ?? {};
    const external_id = order.external_id ?? payment.external_id ?? freshExternalId();
    const payment_id = order.payment_id ?? payment.payment_id ?? newPaymentId();
    await proveFresh(stage, external_id, payment_id);
    await stage.sim.pay({ ...payment, external_id, payment_id, amount: order.amount ?? payment.amount });
    ids.push(payment_id);
  }
}
