import type { Mode, PaymentStatus } from "./vocabulary.ts";

export interface Person {
  name?: string;
  email?: string;
  phone?: string;
}

/** What is only ever echoed or shown. A gateway may keep more here, under keys of its own. */
export interface PaymentDetails {
  customer?: Person;
}

/** What an event is made from. */
export interface PaymentFacts {
  publicId: string;
  mode: Mode;
  amount: number;
  currency: string;
  externalId: string | null;
  merchantRef: string | null;
  details: PaymentDetails;
}

export interface PaymentRecord extends PaymentFacts {
  id: number;
  status: PaymentStatus;
  createdAt: number;
  expiresAt: number;
  paidAt: number | null;
}

export interface StoredPayment extends PaymentRecord {
  checkoutToken: string;
}

export interface PaymentFilter {
  mode?: Mode;
  status?: PaymentStatus;
  external_id?: string;
  merchant_ref?: string;
  created_after?: number;
  created_before?: number;
  beforeId?: number;
}

/** A payment that is to wait for its buyer. */
export interface PaymentOpening {
  mode?: Mode;
  payment_id?: string;
  amount?: number;
  currency?: string;
  external_id?: string;
  merchant_ref?: string;
  details?: PaymentDetails;
  expiresInMs?: number;
}

export const checkoutUrl = (baseUrl: string, { checkoutToken }: StoredPayment) => `${baseUrl}/p/${checkoutToken}`;

export interface ApiCall {
  method: string;
  url: string;
  /** 0 when a fault kept the answer back. */
  status: number;
}
