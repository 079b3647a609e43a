import type { GatewayEvent } from "../../gateways/event.ts";
import { edited, primaryEvent } from "../../gateways/event.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import { gatewayFor } from "../../gateways/gateway.ts";
import { invalidField } from "../../shared/errors.ts";
import type { Tree } from "../../shared/paths.ts";
import type { PaymentRecord } from "../../shared/payment.ts";
import type { Outcome } from "../../shared/vocabulary.ts";
import { newJob } from "../../store/queue.ts";
import type { Context } from "../context.ts";
import type { Scheduler } from "../delivery/scheduler.ts";
import type { Endpoints } from "../endpoints/endpoints.ts";

/** Stores a payment's events and their copies, inside the caller's transaction. */
export class FanOut {
  readonly #context: Context;
  readonly #endpoints: Endpoints;
  readonly #scheduler: Scheduler;

  constructor(context: Context, endpoints: Endpoints, scheduler: Scheduler) {
    this.#context = context;
    this.#endpoints = endpoints;
    this.#scheduler = scheduler;
  }

  /** Gives the id of the event that tells of the outcome, if there is one. */
  outcome(payment: PaymentRecord, outcome: Outcome, at: number, set?: Tree): string | undefined {
    const { gateway } = this.#context.settings;
    const { idPath, typePath } = set ? gatewayFor(gateway, payment.details).shape : gateway.shape;
    const textAt = (path: string | undefined) => {
      const value = path && set?.[path];
      return typeof value === "string" ? value : undefined;
    };
    const events = gateway.model.events(payment, outcome, at, textAt(idPath));
    const primary = primaryEvent(events);
    if (primary && set)
      Object.assign(primary, edited(primary, set), {
        type: gateway.eventTypes.find((known) => known === textAt(typePath)) ?? primary.type,
      });
    this.store(payment, events, at);
    return primary?.id;
  }

  store({ id: paymentId, mode, details }: PaymentRecord, events: GatewayEvent[], at: number): void {
    const { store, settings, commits } = this.#context;
    for (const { id, type, payload, context, laterMs = 0 } of events) {
      const subscribers = this.#endpoints.subscribers(mode, type, details.notify);
      const [body, dueAt] = [settings.gateway.format.encode(payload), at + laterMs];
      const stored = { publicId: id, paymentId, type, mode, body, context, at, dueAt };
      const firstId = store.events.insertWithCopies(stored, subscribers) - subscribers.length + 1;
      const event = { id, type, body, context: context ?? null };
      commits.whenCommitted(() => {
        for (const [index, endpoint] of subscribers.entries())
          this.#scheduler.laneOf(endpoint).offer(newJob(firstId + index, event, dueAt));
      });
    }
  }
}

/** A call that is there to send a webhook, and would send none, is a mistake. */
export function requireEventFor({ model, title }: Gateway, outcome: Outcome = "succeeded"): void {
  if (!model.outcomeTypes[outcome])
    throw invalidField("outcome", `${title} sends no event when a payment has ${outcome}`, "no_such_event");
}
