import type { PaymentRecord, Refund, StoredPayment } from "../../shared/payment.ts";
import type { GatewayEvent } from "../event.ts";

export interface RefundRules {
  /** `number` counts the payment's refunds from 1. */
  idOf(payment: StoredPayment, number: number): string;
  events?(payment: PaymentRecord, refund: Refund): GatewayEvent[];
  /** Throws if the gateway has a reason of its own to refuse. */
  admit?(payment: StoredPayment, now: number): void;
  /** Whether each payment has keys of its own. Otherwise a key counts for the whole mode. */
  keysPerPayment?: boolean;
  /** After this long a key is forgotten. */
  keyLifeMs?: number;
}
