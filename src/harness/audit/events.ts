import type { Client } from "../../control/client/client.ts";
import type { Gateway, GatewayEvent } from "../../gateways/gateway.ts";
import type { PaymentFacts } from "../../shared/payment.ts";
import type { Mode, Outcome } from "../../shared/vocabulary.ts";
import { freshExternalId, type Order, type OrderMaker } from "../app/orders.ts";
import type { Probed } from "../app/probe.ts";

/** An order whose payment is on the simulator, so that a handler that calls back finds it. */
export interface AuditOrder extends Probed {
  mode: Mode;
  amount: number;
  /** Ends the payment, and gives the event that the provider would send. */
  settle(outcome?: Outcome, amount?: number): Promise<GatewayEvent>;
  /** An event that the payment has not had, which leaves it as it is. */
  invent(outcome: Outcome, changes?: Partial<PaymentFacts>, id?: string): GatewayEvent;
}

/** The simulator has no endpoints: it keeps the payments and writes their events, and the audit does the sending. */
export async function openOrder(
  sim: Client,
  gateway: Gateway,
  makeOrder: OrderMaker | undefined,
  env: Record<string, string>,
): Promise<AuditOrder> {
  const made: Partial<Order> = (await makeOrder?.(sim, env)) ?? { external_id: freshExternalId() };
  const payment =
    made.pendingIn && made.payment_id ? await sim.payments.get(made.payment_id) : await sim.payments.create(made);
  const { id, mode, amount, currency, external_id, merchant_ref } = payment;
  const facts = {
    publicId: id,
    mode,
    amount,
    currency,
    externalId: external_id,
    merchantRef: merchant_ref,
    details: {},
  };
  const invent: AuditOrder["invent"] = (outcome, changes, eventId) => {
    const event = gateway.events({ ...facts, ...changes }, outcome, Date.parse(payment.created_at), eventId).at(-1);
    if (!event) throw new Error(`${gateway.name} has no event for the outcome ${outcome}.`);
    return event;
  };
  return {
    payment_id: id,
    mode,
    external_id: external_id ?? "",
    endpoint: "audit",
    amount,
    async settle(outcome = "succeeded", paid = amount) {
      const { event_id } = await sim.payments.settle(id, { outcome, amount: paid });
      const { deliveries } = await sim.events.get(event_id);
      return {
        ...invent(outcome, { amount: paid }, event_id),
        payload: gateway.format.decode(deliveries[0]?.body ?? "") ?? {},
      };
    },
    invent,
  };
}
