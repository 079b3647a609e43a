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
