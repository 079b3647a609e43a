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
