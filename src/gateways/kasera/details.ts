import type { PaymentDetails, Person, StoredPayment } from "../../shared/payment.ts";

export const CONTACT_FIELDS = ["name", "email", "phone"] as const;
export const ADDRESS_PARTS = ["line", "city", "postal_code"] as const;

export type Customer = Person & { address?: Partial<Record<(typeof ADDRESS_PARTS)[number], string>> };
export type BuyerField = keyof Customer;

/** What a transaction keeps beside the simulator's own facts. */
export interface TransactionDetails extends PaymentDetails {
  customer?: Customer;
  payer?: Person;
  description?: string;
  order_items?: { name: string; price: number; quantity: number }[];
  return_url?: string;
  checkout?: Partial<Record<`is_${keyof Person}_required`, boolean>> & { steps?: string[] };
  /** The codes that the buyer may choose from. Absent means all that fit the amount. */
  offered?: string[];
  /** The code that the buyer has chosen. */
  method?: string;
}

export type Transaction = StoredPayment & { details: TransactionDetails };

/** An address that lacks a part counts as absent. */
export const lacks = (customer: Customer | undefined, field: BuyerField) =>
  field === "address" ? ADDRESS_PARTS.some((part) => !customer?.address?.[part]?.trim()) : !customer?.[field]?.trim();
