import type { Amendment, GatewayEvent } from "../gateways/event.ts";
import type { Gateway } from "../gateways/gateway.ts";
import { amendPayment } from "../gateways/model/amend.ts";
import type { Command } from "../gateways/model/command.ts";
import { moveDispute } from "../gateways/model/dispute.ts";
import { settlePayment } from "../gateways/model/settle.ts";
import { type RefundHost, refundPayment } from "../gateways/refunds.ts";
import type { PaymentFacts } from "../shared/payment.ts";
import type { DisputeStatus, Mode, Outcome } from "../shared/vocabulary.ts";
import type { Context } from "./context.ts";
import type { Commands } from "./model/commands.ts";
import type { Payments } from "./payments/payments.ts";

/** Makes events for the audit, which sends them itself: late, twice, forged or not at all. */
export function heldEvents(
  { clock, settings, store, commits }: Context,
  payments: Payments,
  commands: Commands,
  refundHost: RefundHost,
) {
  // The clock is paused or has been moved on, and these must not look older than any event before them.
  const now = () => Math.max(settings.wallNow(), clock.now());
  const make = <T>(id: string, events: (payment: PaymentFacts, at: number) => T) => events(payments.find(id), now());
  /** The events of an outcome, whether or not the payment has had it. `gateway` is the one that the handler expects. */
  const preview = (gateway: Gateway, id: string, outcome: Outcome, changes?: Partial<PaymentFacts>, eventId?: string) =>
    make(id, (payment, at) => gateway.model.events({ ...payment, ...changes }, outcome, at, eventId));
  /** Runs a command, and adds its events to `held` in place of delivering them. */
  const withheld = <T>(command: Command<T>, held: GatewayEvent[]) =>
    commands.run((state) => {
      const { writes, answer } = command(state, now());
      held.push(...writes.flatMap((write) => ("payment" in write && write.events) || []));
      return { answer, writes: writes.map((write) => ({ ...write, events: [] })) };
    });
  return {
    async refund(id: string, amount: number | undefined): Promise<GatewayEvent[]> {
      const held: GatewayEvent[] = [];
      await refundPayment({ ...refundHost, amend: (_, decide) => withheld(amendPayment(id, decide), held) }, id, {
        amount,
      });
      return held;
    },
    async dispute(id: string, status: DisputeStatus): Promise<GatewayEvent[]> {
      const held: GatewayEvent[] = [];
      await withheld(moveDispute(settings.gateway, id, status), held);
      return held;
    },
    make,
    preview,
    /** Ends a payment, and gives its events in place of delivering them. */
    async settle(gateway: Gateway, id: string, outcome: Outcome, paid?: { amount?: number; currency?: string }) {
      await commands.run(
        settlePayment(settings.gateway, id, {
          outcome,
          ...paid,
          lateAfter: ["expired", "failed", "canceled"],
          withoutEvents: true,
        }),
      );
      return preview(gateway, id, outcome);
    },
    ping: ({ ping }: Gateway, mode: Mode) => ping?.event(mode, now()),
    /** Changes a payment without an event. */
    amend: (id: string, change: Pick<Amendment, "status" | "details" | "externalId">): Promise<unknown> =>
      commands.run(amendPayment(id, () => change)),
    /** Lets the payment API find an event, as it was sent. */
    publish: ({ id, type }: GatewayEvent, body: string) => commits.now(() => store.events.insertAlone(id, type, body)),
  };
}

export type HeldEvents = ReturnType<typeof heldEvents>;
