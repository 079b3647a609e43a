import type { Client } from "../../control/client/client.ts";
import type { GatewayEvent } from "../../gateways/event.ts";
import { primaryEvent } from "../../gateways/event.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import type { SimulatorInternals } from "../../internals.ts";
import type { Probed } from "../../shared/config/app.ts";
import type { PaymentFacts } from "../../shared/payment.ts";
import type { Mode, Outcome } from "../../shared/vocabulary.ts";
import type { Order } from "./orders.ts";

/** An event that the rig sends itself. */
export type OwnEvent = GatewayEvent & {
  paymentId?: string /** Those that the gateway sends with it. */;
  companions?: GatewayEvent[];
};

/** An order whose payment is pending on the simulator, so that a handler that calls back finds it. */
export interface OpenOrder extends Probed {
  mode: Mode;
  amount: number;
  currency: string;
  /** Whether the application named the currency, and so knows of more than one. */
  namesCurrency: boolean;
  /** Whether the application made the payment, and so chose its mode. */
  isPending: boolean;
  /** Ends the payment, and gives the event that the gateway would send. Sending it is up to the caller. */
  settle(outcome?: Outcome, paid?: { amount?: number; currency?: string }): Promise<OwnEvent>;
  /** An event that the payment has not had, which leaves it as it is. */
  invent(outcome: Outcome, changes?: Partial<PaymentFacts>, id?: string): OwnEvent;
}

export async function openOrder(
  { sim, internals, gateway }: { sim: Client; internals: SimulatorInternals; gateway: Gateway },
  { isPending, ...order }: Order,
  endpoint: string,
): Promise<OpenOrder> {
  const id = (isPending && order.payment_id) || (await sim.payments.create(order)).id;
  if (gateway.testing.begun) await internals.holding.amend(id, { details: gateway.testing.begun });
  const { mode, amount, currency, externalId } = internals.payment(id);
  const primaryOf = (events: GatewayEvent[], outcome: Outcome): OwnEvent => {
    const event = primaryEvent(events);
    if (!event) throw new Error(`${gateway.name} has no event for the outcome ${outcome}.`);
    return { ...event, paymentId: id, companions: events.slice(0, events.indexOf(event)) };
  };
  return {
    payment_id: id,
    external_id: externalId ?? "",
    endpoint,
    mode,
    amount,
    currency,
    namesCurrency: !isPending && order.currency !== undefined,
    isPending: isPending ?? false,
    invent: (outcome, ...more) => primaryOf(internals.holding.preview(gateway, id, outcome, ...more), outcome),
    settle: async (outcome = "succeeded", paid) =>
      primaryOf(await internals.holding.settle(gateway, id, outcome, paid), outcome),
  };
}
