// The types are those of the provider's demo, whose `data` is the subscription or the invoice itself. The fields are a
// part of those objects in its API document. The values are ours.

import { randomUUID } from "node:crypto";
import type { PaymentFacts } from "../../shared/payment.ts";
import { providerTime } from "./payloads.ts";

export function otherPayloads({ publicId, amount, currency, mode }: PaymentFacts, at: number, newId: () => string) {
  const time = providerTime(at);
  const [subscriptionId, customer_id] = [`sub_${randomUUID()}`, `cust_${randomUUID()}`];
  const subscription = (status: string) => ({
    id: subscriptionId,
    customer_id,
    plan_id: `plan_${randomUUID()}`,
    status,
    quantity: 1,
    created_at: time,
  });
  const invoice = (status: string) => ({
    id: `inv_${randomUUID()}`,
    number: "INV-1",
    subscription_id: subscriptionId,
    customer_id,
    status,
    currency,
    total: amount,
    amount_due: status === "paid" ? 0 : amount,
    due_at: time,
    paid_at: status === "paid" ? time : null,
    payment_request_id: publicId,
    created_at: time,
  });
  const dataOf = {
    "subscription.activated": subscription("active"),
    "subscription.canceled": subscription("canceled"),
    "invoice.issued": invoice("open"),
    "invoice.paid": invoice("paid"),
    "invoice.overdue": invoice("open"),
  };
  return Object.entries(dataOf).map(([type, data]) => ({
    id: newId(),
    type,
    livemode: mode === "live",
    created_at: time,
    data,
  }));
}
