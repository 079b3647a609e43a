import { jakartaTime } from "../../shared/time.ts";
import type { Mode, Outcome } from "../../shared/vocabulary.ts";
import { EVENT_TYPE_OF, PING_TYPE } from "./rules.ts";

export interface Person {
  name?: string;
  email?: string;
  phone?: string;
}

export interface PaymentDetails {
  customer?: Person;
  payer?: Person;
  description?: string;
  order_items?: { name: string; price: number; quantity: number }[];
  return_url?: string;
  checkout?: { is_name_required?: boolean; is_email_required?: boolean; is_phone_required?: boolean };
  /** The codes that the buyer may choose from. Absent means all that fit the amount. */
  offered?: string[];
  /** The code that the buyer has chosen. */
  method?: string;
}

export interface PaymentFacts {
  publicId: string;
  mode: Mode;
  amount: number;
  externalId: string | null;
  merchantRef: string | null;
  details: PaymentDetails;
}

export const providerTime = (ms: number) => `${jakartaTime(ms)}+07:00`;

/** Absent fields are `undefined` here, which leaves them out of the JSON and keeps their place in the key order. */
export function paymentPayload(id: string, payment: PaymentFacts, outcome: Outcome, at: number) {
  const { customer } = payment.details;
  const time = providerTime(at);
  return {
    id,
    type: EVENT_TYPE_OF[outcome] as string,
    livemode: payment.mode === "live",
    created_at: time,
    data: {
      payment_request_id: payment.publicId,
      external_id: payment.externalId ?? undefined,
      merchant_ref: payment.merchantRef ?? undefined,
      amount: payment.amount,
      currency: "IDR",
      status: outcome,
      paid_at: outcome === "succeeded" ? time : null,
      customer: customer && { name: customer.name, email: customer.email, phone: customer.phone },
    },
  };
}

export type PaymentPayload = ReturnType<typeof paymentPayload>;

export function pingPayload(id: string, mode: Mode, at: number) {
  return { id, type: PING_TYPE, livemode: mode === "live", test: true, created_at: providerTime(at) };
}
