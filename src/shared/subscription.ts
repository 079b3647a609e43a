export const SUBSCRIPTION_STATUSES = [
  "incomplete",
  "incomplete_expired",
  "trialing",
  "active",
  "past_due",
  "unpaid",
  "paused",
  "canceled",
] as const;
export type SubscriptionStatus = (typeof SUBSCRIPTION_STATUSES)[number];

export const hasEnded = ({ status }: { status: SubscriptionStatus }) =>
  status === "canceled" || status === "incomplete_expired";

/** What a change does about the rest of the period: adds it to the next invoice, bills it now, or nothing. */
export const PRORATIONS = ["create_prorations", "always_invoice", "none"] as const;
export type Proration = (typeof PRORATIONS)[number];

export const INTERVALS = ["day", "week", "month", "year"] as const;
export type Interval = (typeof INTERVALS)[number];
