// The simulator's own words, which are the same for every gateway.

export const MODES = ["test", "live"] as const;
export type Mode = (typeof MODES)[number];

export const OUTCOMES = ["succeeded", "expired", "failed"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const PAYMENT_STATUSES = ["pending", ...OUTCOMES, "canceled"] as const;
export type PaymentStatus = (typeof PAYMENT_STATUSES)[number];

export const DELIVERY_STATUSES = [
  "pending",
  "retrying",
  "held",
  "delivered",
  "exhausted",
  "failed",
  "no_endpoint",
] as const;
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

export const FAULT_KINDS = ["refuse", "timeout", "status", "lost_ack", "duplicate", "delay"] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export const IN_MEMORY = ":memory:";

export const CONFIG_NAMES = ["hookladder.yaml", "hookladder.yml"] as const;

export const API_FAULT_KINDS = ["refuse", "timeout", "status", "lost_ack"] as const;

export const REFUND_STATUSES = ["pending", "succeeded", "failed"] as const;
export type RefundStatus = (typeof REFUND_STATUSES)[number];

export const DISPUTE_STATUSES = ["open", "won", "lost"] as const;
export type DisputeStatus = (typeof DISPUTE_STATUSES)[number];

/** What the card processor can answer to a refund. */
export const REFUND_ANSWERS = ["succeeded", "refused", "unresolved"] as const;
export type RefundAnswer = (typeof REFUND_ANSWERS)[number];
