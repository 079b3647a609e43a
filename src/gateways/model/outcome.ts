import { invalidField } from "../../shared/errors.ts";
import type { Tree } from "../../shared/paths.ts";
import type { PaymentFacts } from "../../shared/payment.ts";
import type { Outcome } from "../../shared/vocabulary.ts";
import { edited, type GatewayEvent, primaryEvent } from "../event.ts";
import { type Gateway, gatewayFor } from "../gateway.ts";

/** The events of an outcome, with the values of `set` in the primary one. */
export function outcomeEvents(
  gateway: Gateway,
  payment: PaymentFacts,
  outcome: Outcome,
  at: number,
  set?: Tree,
): GatewayEvent[] {
  if (!set) return gateway.model.events(payment, outcome, at);
  const { idPath, typePath } = gatewayFor(gateway, payment.details).shape;
  const textAt = (path: string | undefined) => {
    const value = path && set[path];
    return typeof value === "string" ? value : undefined;
  };
  const events = gateway.model.events(payment, outcome, at, textAt(idPath));
  const primary = primaryEvent(events);
  const type = gateway.eventTypes.find((known) => known === textAt(typePath));
  return events.map((event) => (event === primary ? { ...edited(event, set), type: type ?? event.type } : event));
}

/** A call that is there to send a webhook, and would send none, is a mistake. */
export function requireEventFor({ model, title }: Gateway, outcome: Outcome = "succeeded"): void {
  if (!model.outcomeTypes[outcome])
    throw invalidField("outcome", `${title} sends no event when a payment has ${outcome}`, "no_such_event");
}
