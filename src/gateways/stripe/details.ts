import type { PaymentDetails, PaymentFacts } from "../../shared/payment.ts";
import type { Item } from "../checkout-parts.tsx";

export interface Line extends Item {
  unitAmount: number;
  priceId?: string;
}

export type Metadata = Record<string, string>;

/** `product` is `session` or `intent` for a payment that the API made. `method` is `card` or `delayed`. */
export interface StripeDetails extends PaymentDetails {
  reference?: string;
  metadata?: Metadata;
  intentMetadata?: Metadata;
  description?: string;
  lines?: Line[];
  methodTypes?: string[];
  successUrl?: string;
  cancelUrl?: string;
  /** The Idempotency-Key of the call that expired or cancelled it. */
  endedWith?: string;
}

export type StripePayment = PaymentFacts & { details: StripeDetails };

/** Some of those that Stripe documents as taking days to succeed or fail. */
const DELAYED_TYPES = [
  "us_bank_account",
  "sepa_debit",
  "bacs_debit",
  "au_becs_debit",
  "acss_debit",
  "boleto",
  "oxxo",
  "konbini",
  "customer_balance",
];

/** The type that a delayed payment has, unless the application allows none. */
export const delayedTypeOf = ({ methodTypes }: StripeDetails) =>
  DELAYED_TYPES.find((type) => methodTypes?.includes(type) ?? true);

export const isDelayed = ({ details }: StripePayment) => details.method === "delayed";

/** A payment's session, intent, charge and refunds share this part of their ids, so any of them finds it. */
export const stemOf = (id: string) => id.replace(/^(?:cs_test|cs_live|pi|ch)_/, "");

export const idsWithStem = (stem: string) => [`cs_test_${stem}`, `cs_live_${stem}`, `pi_${stem}`, stem];
