import type { PaymentDetails, PaymentFacts, Person } from "../../shared/payment.ts";
import type { Item } from "../checkout-parts.tsx";
import type { DiscountChoice, Metadata, PaymentMethod, Signup } from "./billing/records.ts";
import type { Decline } from "./cards.ts";

export interface Line extends Item {
  unitAmount: number;
  priceId?: string;
  isRecurring?: boolean;
  discount?: number;
}

/** A unit may cost a fraction of a cent. */
export const subtotalOf = ({ unitAmount, quantity }: Line) => Math.round(unitAmount * quantity);

/** `product` is `session` or `intent` for a payment that the API made. `method` is `card` or `delayed`. */
export interface StripeDetails extends PaymentDetails {
  reference?: string;
  metadata?: Metadata;
  /** Set on a second payment that the harness makes for an order of the application's. */
  isRepeat?: boolean;
  intentMetadata?: Metadata;
  description?: string;
  lines?: Line[];
  methodTypes?: string[];
  successUrl?: string;
  cancelUrl?: string;
  /** Set where the checkout is inside the application's own page. */
  embedding?: string;
  /** What each way of shipping costs. The buyer takes the first. */
  postages?: number[];
  shippingRates?: (string | null)[];
  discounts?: DiscountChoice[];
  /** Its money is only held at first, and it waits for a capture then. */
  isManual?: boolean;
  /** The Idempotency-Key of the call that expired, cancelled or captured it. */
  endedWith?: string;

  signup?: Signup;
  /** What a signup's first invoice comes to, and what follows it. */
  quote?: {
    subtotal: number;
    total: number;
    discounts: Record<string, number>;
    interval: string;
    trialEnd: number | null;
  };
  /** What the buyer typed. */
  card?: string;
  promotionCode?: string;
  buyer?: Person;
  /** Of the last try that failed, and how many have. */
  decline?: Decline;
  failures?: number;
  /** What a pending one that has a card waits for. */
  awaits?: "requires_confirmation" | "requires_action";

  customerId?: string;
  subscriptionId?: string;
  invoiceId?: string;
  paidWith?: Pick<PaymentMethod, "id" | "card" | "exp_month" | "exp_year">;
  setupIntentId?: string;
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
export const delayedTypeOf = ({ methodTypes, isManual }: StripeDetails) =>
  isManual ? undefined : DELAYED_TYPES.find((type) => methodTypes?.includes(type) ?? true);

/** Stripe has no one field for the order. Those that speak of one come first, which is our guess. */
export function orderFieldsOf({ reference, metadata, intentMetadata }: StripeDetails) {
  const entries = [metadata, intentMetadata].flatMap((each, index) =>
    Object.entries(each ?? {}).map(([key, value]) => [`metadata${index}.${key}`, value] as const),
  );
  const speaksOfOrder = ([key]: readonly string[]) => Number(/order/i.test(key ?? ""));
  return { own: reference, others: Object.fromEntries(entries.sort((a, b) => speaksOfOrder(b) - speaksOfOrder(a))) };
}

export const repeatedDetailsOf = ({
  product,
  isRepeat,
  reference,
  metadata,
  intentMetadata,
  customer,
}: StripeDetails): StripeDetails =>
  product || isRepeat ? { isRepeat: true, reference, metadata, intentMetadata, customer } : {};

export const isDelayed = ({ details }: StripePayment) => details.method === "delayed";

/** A payment's session, intent, charge and refunds share this part of their ids, so any of them finds it. */
export const stemOf = (id: string) => id.replace(/^(?:cs_test|cs_live|pi|ch|du)_/, "");

/** A charge that failed has the number of its try after the stem. */
export const chargeIdOf = (id: string, failure?: number) => `ch_${stemOf(id)}${failure ? `_try${failure}` : ""}`;

export const idsWithStem = (stem: string) => [`cs_test_${stem}`, `cs_live_${stem}`, `pi_${stem}`, stem];
