import type { Gateway, GatewayEvent } from "../../gateways/gateway.ts";
import { invalidField } from "../../shared/errors.ts";
import type { Tree } from "../../shared/paths.ts";
import { withValues } from "../../shared/paths.ts";
import type { PaymentRecord } from "../../shared/payment.ts";
import type { Outcome } from "../../shared/vocabulary.ts";
import type { Context } from "../context.ts";
import type { Scheduler } from "../delivery/scheduler.ts";
import type { Endpoints } from "../endpoints/endpoints.ts";

/** Stores an outcome's events and their copies, inside the caller's transaction. Gives the last one's id, if any. */
export type FanOut = (payment: PaymentRecord, outcome: Outcome, at: number, set?: Tree) => string | undefined;

export function createFanOut(
  { store, settings: { gateway } }: Context,
  endpoints: Endpoints,
  scheduler: Scheduler,
): FanOut {
  const { shape, format, eventTypes } = gateway;
  const textAt = (set: Tree | undefined, path: string | undefined) => {
    const value = path && set?.[path];
    return typeof value === "string" ? value : undefined;
  };
  const changedBy = (set: Tree, event: GatewayEvent): GatewayEvent => ({
    ...event,
    type: eventTypes.find((known) => known === textAt(set, shape.typePath)) ?? event.type,
    payload: withValues(event.payload, set),
  });

  return (payment, outcome, at, set) => {
    const { id: paymentId, mode } = payment;
    const events = gateway.events(payment, outcome, at, textAt(set, shape.idPath));
    for (const event of events) {
      const { id, type, payload, context } = set && event === events.at(-1) ? changedBy(set, event) : event;
      const subscribers = endpoints.subscribers(mode, type);
      store.events.insertWithCopies(
        { publicId: id, paymentId, type, mode, body: format.encode(payload), context, at },
        subscribers,
      );
      for (const endpoint of subscribers) scheduler.laneOf(endpoint).expect(at);
    }
    return events.at(-1)?.id;
  };
}

/** A call that is there to send a webhook, and would send none, is a mistake. */
export function requireEventFor({ outcomeTypes, title }: Gateway, outcome: Outcome = "succeeded"): void {
  if (!outcomeTypes[outcome])
    throw invalidField("outcome", `${title} sends no event when a payment has ${outcome}`, "no_such_event");
}
