// What the control API takes. Each schema gives a route its validation, its types and its OpenAPI entry.

import * as z from "zod";
import { parseCount } from "../shared/input/amount.ts";
import * as field from "../shared/input/fields.ts";
import { ANY_GATEWAY, type GatewayTerms, gatewayFields } from "../shared/input/gateway-fields.ts";
import { parseBoolean } from "../shared/input/scalars.ts";
import { LIMITS } from "../shared/limits.ts";
import { PRORATIONS, SUBSCRIPTION_STATUSES } from "../shared/subscription.ts";
import {
  API_FAULT_KINDS,
  DELIVERY_STATUSES,
  FAULT_KINDS,
  PAYMENT_STATUSES,
  REFUND_ANSWERS,
  REFUND_STATUSES,
} from "../shared/vocabulary.ts";

export const nothing = z.strictObject({});
export const byId = z.object({ id: z.string() });
export const inMode = z.strictObject({ mode: field.mode.optional() });

export const newEndpoint = z.strictObject({
  name: field.endpointName,
  mode: field.mode.optional(),
  url: field.endpointUrl.optional(),
  secret: field.secret.optional(),
  events: ANY_GATEWAY.eventTypes.optional(),
  api_version: ANY_GATEWAY.apiVersion.optional().describe("The one that its events are written in"),
});

export const endpointChanges = z.strictObject({
  name: field.endpointName.optional(),
  url: field.editedUrl.optional(),
  enabled: z.boolean().optional(),
  events: ANY_GATEWAY.eventTypes.optional(),
});

export const rotation = z.strictObject({ secret: field.secret.optional() });

export const faultFields = {
  kind: field.choice(FAULT_KINDS),
  for: field.positiveDuration.optional(),
  times: z.int().min(1).optional(),
  status: z.int().min(300).max(599).optional(),
  copies: z.int().min(2).max(LIMITS.duplicateCopies).optional(),
  by: field.positiveDuration.optional(),
  event: z.string().min(1).optional().describe("Only events of this type"),
};

export function checkFault(fault: z.output<z.ZodObject<typeof faultFields>>, context: z.RefinementCtx): void {
  const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
  if (fault.for !== undefined && fault.times !== undefined) refuse("times", 'give either "for" or "times", not both');
  if (fault.kind === "delay" && fault.by === undefined) refuse("by", "is required for a delay");
  for (const [key, kind] of [
    ["status", "status"],
    ["copies", "duplicate"],
    ["by", "delay"],
  ] as const) {
    if (fault[key] !== undefined && fault.kind !== kind) refuse(key, `goes only with the kind "${kind}"`);
  }
}

export const newFault = z.strictObject(faultFields).superRefine(checkFault);

export const apiFaultFields = {
  kind: field.choice(API_FAULT_KINDS),
  for: faultFields.for,
  times: faultFields.times,
  status: faultFields.status,
};
export const newApiFault = z.strictObject(apiFaultFields).superRefine(checkFault);

export const newPayment = z.strictObject({
  mode: field.mode.optional(),
  payment_id: field.paymentId.optional(),
  amount: field.amount.optional(),
  currency: field.currency.optional(),
  external_id: field.label.optional(),
  merchant_ref: field.label.optional(),
  customer: field.person.optional(),
  method: ANY_GATEWAY.method.optional(),
  source: ANY_GATEWAY.source.optional().describe("Who it reads back as made by"),
  outcome: field.outcome.optional(),
  set: ANY_GATEWAY.payloadValues.optional(),
});

export const newBatch = newPayment.extend({ count: z.int().min(1).max(LIMITS.batchSize) });

export const pendingPayment = newPayment
  .omit({ outcome: true, set: true })
  .extend({ expires_in: field.positiveDuration.optional() });

export const settlement = z.strictObject({
  outcome: field.outcome.optional(),
  amount: field.amount.optional().describe("What was paid, when that isn't what was asked"),
  method: ANY_GATEWAY.method.optional(),
  set: ANY_GATEWAY.payloadValues.optional(),
});

const id = z.string().min(1);

export const deliveryFilter = z.strictObject({
  mode: field.mode.optional(),
  endpoint_id: id.optional(),
  event_id: id.optional(),
  payment_id: id.optional(),
  external_id: id.optional(),
  status: field.choice(DELIVERY_STATUSES).optional(),
});

export const bulkResend = deliveryFilter.extend({ pings: z.boolean().optional().describe("False leaves pings out") });

const paging = {
  limit: field.orText(parseCount, z.int().min(1).max(LIMITS.pageSize)).optional(),
  starting_after: id.optional(),
};

export const deliveryQuery = deliveryFilter.extend(paging);
export const endpointQuery = inMode.extend(paging);

export const paymentQuery = inMode.extend({
  status: field.choice(PAYMENT_STATUSES).optional(),
  external_id: id.optional(),
  ...paging,
});

export const refundQuery = inMode.extend({
  status: field.choice(REFUND_STATUSES).optional(),
  payment_id: id.optional(),
  ...paging,
});
export const newRefund = z.strictObject({
  payment_id: id,
  amount: field.amount.optional().describe("Default: all that is left"),
});
export const disputeEnding = z.strictObject({ status: field.choice(["won", "lost"]) });
export const nextRefund = z.strictObject({ answer: field.choice(REFUND_ANSWERS) });
export const resolution = z.strictObject({ status: field.choice(["succeeded", "failed"]) });

export const eventQuery = z.strictObject({
  wait: field.orText(parseBoolean, z.boolean()).optional().describe("Answer once no copy of the event is due"),
});

export const resendQuery = z.strictObject({
  new_id: field
    .orText(parseBoolean, z.boolean())
    .optional()
    .describe("Send the same news as a new event, with a new id"),
});

export const summaryQuery = inMode.extend({ window: field.duration.optional() });
export const pruning = z.strictObject({ older_than: field.duration });
export const speedChange = z.strictObject({ speed: field.speed });
export const advance = z.strictObject({ by: field.span });

const quantity = field.orText(parseCount, z.int().min(1).max(999_999));
const price = id.describe("Its id or its lookup key");

export const newSubscription = inMode.extend({
  price: price.optional().describe("Its id or its lookup key. Default: the first recurring one"),
  quantity: quantity.optional(),
  customer_id: id.optional().describe("Default: a new customer"),
  email: field.person.shape.email,
  external_id: field.label.optional().describe("The checkout's reference"),
  metadata: z
    .record(z.string().max(40), z.string().max(500))
    .optional()
    .describe("Of the checkout and the subscription"),
  trial_days: field.orText(parseCount, z.int().min(1).max(730)).optional(),
  card: id.optional().describe("A test card's number"),
});
export const subscriptionQuery = inMode.extend({
  status: field.choice(SUBSCRIPTION_STATUSES).optional(),
  customer_id: id.optional(),
  ...paging,
});
export const subscriptionCancel = z.strictObject({
  at: field.choice(["now", "period_end"]).optional().describe("Default: now"),
});
export const subscriptionChange = z.strictObject({
  price: price.optional(),
  quantity: quantity.optional(),
  proration: field.choice(PRORATIONS).optional(),
});
export const failedRenewal = z.strictObject({
  times: field.orText(parseCount, z.int().min(1).max(100)).optional().describe("Tries that fail. Default: all"),
});

/** The requests above that have a field which the gateway judges. */
export function checkedBy(gateway: GatewayTerms) {
  const own = gatewayFields(gateway);
  const [secret, events, set] = [own.secret.optional(), own.eventTypes.optional(), own.payloadValues.optional()];
  const [method, source] = [own.method.optional(), own.source.optional()];
  return {
    newFault: z.strictObject({ ...faultFields, event: own.loggedType.optional() }).superRefine(checkFault),
    pendingPayment: pendingPayment.extend({ method, source }),
    newEndpoint: newEndpoint.extend({ secret, events, api_version: own.apiVersion.optional() }),
    endpointChanges: endpointChanges.extend({ events }),
    rotation: rotation.extend({ secret }),
    newPayment: newPayment.extend({ set, method, source }),
    newBatch: newBatch.extend({ set, method, source }),
    accountChanges: own.accountChanges,
    settlement: settlement.extend({ set, method }),
  };
}

export type CheckedRequests = ReturnType<typeof checkedBy>;
export type NewEndpoint = z.input<typeof newEndpoint>;
export type EndpointChanges = z.input<typeof endpointChanges>;
export type EndpointQuery = z.input<typeof endpointQuery>;
export type NewPayment = z.input<typeof newPayment>;
export type NewBatch = z.input<typeof newBatch>;
export type DeliveryFilter = z.input<typeof deliveryFilter>;
export type DeliveryQuery = z.input<typeof deliveryQuery>;
export type SummaryQuery = z.input<typeof summaryQuery>;
export type NewFault = z.input<typeof newFault>;
export type NewApiFault = z.input<typeof newApiFault>;
export type ValidFault = z.output<typeof newFault>;
export type PendingPayment = z.input<typeof pendingPayment>;
export type Settlement = z.input<typeof settlement>;
export type PaymentQuery = z.input<typeof paymentQuery>;
export type BulkResend = z.input<typeof bulkResend>;
export type NewRefund = z.input<typeof newRefund>;
export type NewSubscription = z.input<typeof newSubscription>;
export type SubscriptionQuery = z.input<typeof subscriptionQuery>;
export type SubscriptionChange = z.input<typeof subscriptionChange>;
export type RefundQuery = z.input<typeof refundQuery>;
