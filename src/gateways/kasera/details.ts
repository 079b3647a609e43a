import type { PaymentDetails, Person, StoredPayment } from "../../shared/payment.ts";

/** What a transaction keeps beside the simulator's own facts. */
export interface TransactionDetails extends PaymentDetails {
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

export type Transaction = StoredPayment & { details: TransactionDetails };
