import type { PaymentFacts } from "../../shared/payment.ts";
import { readableTime } from "../../shared/time.ts";
import type { Mode, Outcome } from "../../shared/vocabulary.ts";
import type { PayloadShape } from "../gateway.ts";
import { WIB } from "../indonesia.ts";

export const EVENT_TYPE_OF = {
  succeeded: "payment.paid",
  expired: "payment.expired",
  failed: "payment.failed",
} as const;
export const PING_TYPE = "test.ping";

export const SHAPE: PayloadShape = {
  paths: {
    id: "text",
    type: "text",
    livemode: "boolean",
    created_at: "text",
    data: "object",
    "data.payment_request_id": "text",
    "data.external_id": "text",
    "data.merchant_ref": "text",
    "data.amount": "amount",
    "data.currency": "text",
    "data.status": "text",
    "data.paid_at": "text",
    "data.customer": "object",
    "data.customer.name": "text",
    "data.customer.email": "text",
    "data.customer.phone": "text",
  },
  idPath: "id",
  typePath: "type",
  amountPaths: ["data.amount"],
  statusPaths: ["data.status"],
  statusPath: "data.status",
  orderPaths: ["data.external_id", "data.payment_request_id"],
  freeTextPath: "data.customer.name",
};

export const providerTime = (ms: number) => `${readableTime(ms, WIB).replace(" ", "T")}+07:00`;

/** Absent fields are `undefined` here, which leaves them out of the JSON and keeps their place in the key order. */
export function paymentPayload(id: string, payment: PaymentFacts, outcome: Outcome, at: number) {
  const { customer } = payment.details;
  const time = providerTime(at);
  return {
    id,
    type: EVENT_TYPE_OF[outcome],
    livemode: payment.mode === "live",
    created_at: time,
    data: {
      payment_request_id: payment.publicId,
      external_id: payment.externalId ?? undefined,
      merchant_ref: payment.merchantRef ?? undefined,
      amount: payment.amount,
      currency: payment.currency,
      status: outcome,
      paid_at: outcome === "succeeded" ? time : null,
      customer: customer && { name: customer.name, email: customer.email, phone: customer.phone },
    },
  };
}

export function pingPayload(id: string, mode: Mode, at: number) {
  return { id, type: PING_TYPE, livemode: mode === "live", test: true, created_at: providerTime(at) };
}
