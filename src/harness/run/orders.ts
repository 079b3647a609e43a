import { edited, type GatewayEvent, primaryEvent } from "../../gateways/event.ts";
import { type Gateway, gatewayFor } from "../../gateways/gateway.ts";
import type { Probed } from "../../shared/config/app.ts";
import { atEach } from "../../shared/paths.ts";
import type { PaymentFacts } from "../../shared/payment.ts";
import type { DisputeStatus, Mode, Outcome } from "../../shared/vocabulary.ts";
import type { Handler } from "../app/handlers.ts";
import { freshExternalId, type OrderDependencies, OrderMaker, type Special } from "./new-order.ts";
import type { Order } from "./printed-order.ts";

/** An event that the engine has made, and the harness sends. */
export type HeldEvent = GatewayEvent & {
  paymentId?: string;
  /** Those that the gateway sends with it. */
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
  settle(outcome?: Outcome, paid?: { amount?: number; currency?: string }): Promise<HeldEvent>;
  /** Each of these two gives the events, as `settle` does. Without an amount, all is refunded. */
  refund(amount?: number): Promise<HeldEvent[]>;
  dispute(status: DisputeStatus): Promise<HeldEvent[]>;
  /** An event that the payment has not had, which leaves it as it is. */
  invent(outcome: Outcome, changes?: Partial<PaymentFacts>, id?: string): HeldEvent;
}

/** The order's paid event, under a type that no handler knows. */
export const unknownEventFor = ({ shape }: Gateway, order: OpenOrder): HeldEvent =>
  edited(order.invent("succeeded"), {
    ...atEach(shape.statusPaths, "disputed"),
    [shape.typePath ?? ""]: "dispute.closed",
  });

/** Makes fresh orders, one batch at a time, since a payment that appears meanwhile is taken for the application's. */
export class Orders {
  readonly #maker: OrderMaker | undefined;
  #isAdapted = false;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly dependencies: OrderDependencies,
    private readonly onPayment: (id: string) => void,
  ) {
    const { new_order } = dependencies.settings.app;
    this.#maker = new_order ? new OrderMaker(new_order, dependencies) : undefined;
  }

  get mispricing(): string | undefined {
    return this.#maker?.mispricing;
  }

  /** The application's own, or undefined when it has no hook for that. */
  fromApplication(count: number): Promise<Order[]> | undefined {
    const [maker, { internals }] = [this.#maker, this.dependencies];
    if (!maker) return undefined;
    return this.#inTurn(async () => {
      const orders = await maker.make(count);
      const [{ isPending, payment_id = "" } = {}] = orders;
      if (isPending && !this.#isAdapted)
        internals.adapt(gatewayFor(internals.gateway(), internals.payment(payment_id).details));
      this.#isAdapted ||= Boolean(isPending);
      for (const order of orders) if (order.payment_id) this.onPayment(order.payment_id);
      return orders;
    });
  }

  /** With pending payments: the application's own, unless `isForeign` or it can't make any. */
  async open(count: number, handler: Handler, isForeign = false): Promise<OpenOrder[]> {
    const made =
      (!isForeign && (await this.fromApplication(count))) ||
      Array.from({ length: count }, (): Order => ({ external_id: freshExternalId() }));
    return this.#inTurn(() => Promise.all(made.map((order) => this.#open(order, handler))));
  }

  async openOne(handler: Handler, isForeign = false): Promise<OpenOrder> {
    return (await this.open(1, handler, isForeign))[0] as OpenOrder;
  }

  /** One of the application's own. It needs `new_order`. */
  openSpecial(handler: Handler, special: Special): Promise<OpenOrder> {
    return this.#inTurn(async () => this.#open((await this.#maker?.makeSpecial(special)) ?? {}, handler));
  }

  /** A sale that the application had no part in, as through a payment link. It names no order at all. */
  openNameless(handler: Handler): Promise<OpenOrder> {
    return this.#inTurn(() => this.#open({}, handler));
  }

  /** Pays a payment whose order is still being made. */
  async settleHeld(paymentId: string, handler: Handler): Promise<HeldEvent> {
    return (await this.#open({ isPending: true, payment_id: paymentId }, handler)).settle();
  }

  /** A second pending payment for an order. */
  openAgain({ external_id, amount, currency, mode }: OpenOrder, handler: Handler): Promise<OpenOrder> {
    return this.#inTurn(() => this.#open({ external_id: external_id || undefined, amount, currency, mode }, handler));
  }

  /** For when the application may begin its ids again. */
  forget(): void {
    this.#maker?.forget();
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#last.then(work);
    this.#last = done.catch(() => {});
    return done;
  }

  async #open({ isPending, ...order }: Order, handler: Handler): Promise<OpenOrder> {
    const { sim, internals } = this.dependencies;
    const { gateway = internals.gateway(), name: endpoint } = handler;
    const id =
      (isPending && order.payment_id) || (await sim.payments.create({ ...order, mode: order.mode ?? handler.mode })).id;
    this.onPayment(id);
    if (gateway.testing.begun) await internals.holding.amend(id, { details: gateway.testing.begun });
    const { mode, amount, currency, externalId } = internals.payment(id);
    const primaryOf = (events: GatewayEvent[], outcome: Outcome): HeldEvent => {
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
      async refund(part) {
        await internals.holding.amend(id, { details: gateway.testing.refundable });
        return (await internals.holding.refund(id, part)).map((event) => ({ ...event, paymentId: id }));
      },
      dispute: async (status) =>
        (await internals.holding.dispute(id, status)).map((event) => ({ ...event, paymentId: id })),
      invent: (outcome, ...more) => primaryOf(internals.holding.preview(gateway, id, outcome, ...more), outcome),
      settle: async (outcome = "succeeded", paid) =>
        primaryOf(await internals.holding.settle(gateway, id, outcome, paid), outcome),
    };
  }
}
