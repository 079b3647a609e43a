import type { DisputeStatus, Mode, PaymentStatus, RefundStatus } from "./vocabulary.ts";

export interface Person {
  name?: string;
  email?: string;
  phone?: string;
}

/** A gateway may keep more here, under keys of its own. */
export interface PaymentDetails {
  customer?: Person;
  /** Which of the gateway's APIs made it. */
  product?: string;
  method?: string;
  /** Who made it, where the gateway tells. Absent means the application, through the API. */
  source?: string;
  /** Set once the buyer has chosen how to pay, and the money is still to come. */
  isWaiting?: boolean;
  /** How long it lasts once it is waiting, where that is longer than its page does. */
  waitingLifeMs?: number;
  refunds?: Refund[];
  dispute?: Dispute;
  /** Set when the call that made it would have taken the money, and a test has kept it waiting instead. */
  isChargeHeld?: boolean;
  /** Where its events go, besides the endpoints or in their place. */
  notify?: { urls: string[]; replaces: boolean };
}

export interface Refund {
  id: string;
  status: RefundStatus;
  amount: number;
  at: number;
  /** What makes it idempotent, and the request that it was made with. */
  key?: string;
  request?: string;
  reason?: string;
  reference?: string;
  metadata?: Record<string, unknown>;
}

export interface Dispute {
  status: DisputeStatus;
  amount: number;
  /** When it was opened. */
  at: number;
}

export interface PaymentRefund {
  payment: StoredPayment;
  refund: Refund;
}

export interface RefundFilter {
  mode?: Mode;
  status?: RefundStatus;
  payment_id?: string;
  starting_after?: string;
}

export const refundOf = ({ details }: PaymentFacts, id: string) =>
  details.refunds?.find((each) => each.id === id) as Refund;

/** A pending refund holds its amount, and a failed one has given it back. */
export const refundedOf = ({ details: { refunds = [] } }: PaymentFacts) =>
  refunds.reduce((sum, { status, amount }) => (status === "failed" ? sum : sum + amount), 0);

/** What an event is made from. */
export interface PaymentFacts {
  publicId: string;
  mode: Mode;
  amount: number;
  currency: string;
  externalId: string | null;
  merchantRef: string | null;
  details: PaymentDetails;
  createdAt: number;
  expiresAt: number;
}

export interface PaymentRecord extends PaymentFacts {
  id: number;
  status: PaymentStatus;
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
  /** May refuse it, inside the transaction that would make it. */
  admit?(): void;
}

export const checkoutUrl = (baseUrl: string, { checkoutToken }: StoredPayment) => `${baseUrl}/p/${checkoutToken}`;

export interface ApiCall {
  method: string;
  url: string;
  /** 0 when a fault kept the answer back. */
  status: number;
  refusal?: { message: string; isUnsimulated: boolean };
  /** Parameters that could change the money or the flow, and that nothing read. */
  ignored?: string[];
}
