import { newEventId } from "../../gateways/kasera/ids.ts";
import { withValues } from "../../gateways/kasera/payload-paths.ts";
import { paymentPayload } from "../../gateways/kasera/payloads.ts";
import { EVENT_TYPE_OF, EVENT_TYPES } from "../../gateways/kasera/rules.ts";
import type { Outcome } from "../../shared/vocabulary.ts";
import type { PaymentRecord } from "../../store/payments.ts";
import type { Context } from "../context.ts";
import type { Scheduler } from "../delivery/scheduler.ts";
import type { Endpoints } from "../endpoints/endpoints.ts";

/** Stores a payment's event and its copies, inside the caller's transaction. Gives the event's id. */
export type FanOut = (payment: PaymentRecord, outcome: Outcome, at: number, set?: Record<string, unknown>) => string;

export function createFanOut({ store }: Context, endpoints: Endpoints, scheduler: Scheduler): FanOut {
  return (payment, outcome, at, set) => {
    const publicId = typeof set?.id === "string" ? set.id : newEventId();
    const type = EVENT_TYPES.find((known) => known === set?.type) ?? EVENT_TYPE_OF[outcome];
    const payload = paymentPayload(publicId, payment, outcome, at);
    const body = JSON.stringify(set ? withValues(payload, set) : payload);
    const subscribers = endpoints.subscribers(payment.mode, type);
    store.events.insertWithCopies({ publicId, paymentId: payment.id, type, mode: payment.mode, body, at }, subscribers);
    for (const endpoint of subscribers) scheduler.laneOf(endpoint).expect(at);
    return publicId;
  };
}
