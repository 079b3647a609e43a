import type { Client } from "../../control/client/client.ts";
import { newEventId } from "../../gateways/kasera/ids.ts";
import { type PaymentPayload, paymentPayload } from "../../gateways/kasera/payloads.ts";
import type { Outcome } from "../../shared/vocabulary.ts";
import { freshExternalId, type Order, type OrderMaker } from "../app/orders.ts";
import type { Probed } from "../app/probe.ts";

/** An order whose payment is on the simulator, so that a handler that calls back finds it. */
export interface AuditOrder extends Probed {
  amount: number;
  /** Ends the payment, and gives the event that the provider would send. */
  settle(outcome?: Outcome, amount?: number): Promise<PaymentPayload>;
  /** An event that the payment has not had, which leaves it as it is. */
  invent(outcome: Outcome): PaymentPayload;
}

/** The simulator has no endpoints: it keeps the payments and writes their events, and the audit does the sending. */
export async function openOrder(
  sim: Client,
  makeOrder: OrderMaker | undefined,
  env: Record<string, string>,
): Promise<AuditOrder> {
  const made: Partial<Order> = (await makeOrder?.(sim, env)) ?? { external_id: freshExternalId() };
  const payment =
    made.pendingIn && made.payment_id ? await sim.payments.get(made.payment_id) : await sim.payments.create(made);
  const { id, mode, amount, external_id, merchant_ref } = payment;
  const facts = { publicId: id, mode, amount, externalId: external_id, merchantRef: merchant_ref, details: {} };
  return {
    payment_id: id,
    external_id: external_id ?? "",
    endpoint: "audit",
    amount,
    async settle(outcome, paid) {
      const { event_id } = await sim.payments.settle(id, { outcome, amount: paid });
      const { deliveries } = await sim.events.get(event_id);
      return JSON.parse(deliveries[0]?.body ?? "");
    },
    invent: (outcome) => paymentPayload(newEventId(), facts, outcome, Date.parse(payment.created_at)),
  };
}
