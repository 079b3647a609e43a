// What the control API gives. The server only needs the types; the schemas are loaded for the OpenAPI document.

import * as z from "zod";
import { SUBSCRIPTION_STATUSES } from "../shared/subscription.ts";
import {
  API_FAULT_KINDS,
  DELIVERY_STATUSES,
  DISPUTE_STATUSES,
  FAULT_KINDS,
  MODES,
  OUTCOMES,
  PAYMENT_STATUSES,
  REFUND_ANSWERS,
  REFUND_STATUSES,
} from "../shared/vocabulary.ts";

const time = z.iso.datetime();
const mode = z.enum(MODES);
const pageOf = <T extends z.ZodType>(item: T) => z.object({ data: z.array(item), has_more: z.boolean() });

export const refusal = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    fields: z.record(z.string(), z.string()).optional(),
    request_id: z.string(),
  }),
});

export const health = z.object({ status: z.enum(["ok"]), version: z.string() });

export const gatewayFacts = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string(),
  profile: z.string().nullable().describe("The path of a user's own profile"),
  currency: z.string().describe("Of a payment that names none"),
  time_zone: z.object({ name: z.string(), offset_minutes: z.int() }).describe("The one that times are shown in"),
  amount_example: z.string().describe("What the amount 150000 stands for"),
  amount_decimals: z.int().describe("How many of an amount's digits stand after the point"),
  event_types: z.array(z.string()),
  outcomes: z.array(z.enum(OUTCOMES)).describe("Those that send an event"),
  ping_type: z.string().nullable(),
  payload_paths: z
    .record(z.string(), z.enum(["text", "amount", "number", "boolean", "object"]))
    .describe("What `set` may change"),
  id_patterns: z.object({ event: z.string(), payment: z.string() }).describe("Regular expressions"),
  endpoints_per_mode: z.int(),
  ladder: z.array(z.string()).describe("The gaps between attempts"),
  retries_for: z.string().describe("From the first attempt to the last"),
  deadline: z.string(),
  rotation_grace: z.string().nullable().describe("How long an old secret goes on signing"),
  tolerance: z.string().nullable().describe("How old a signature's timestamp may be"),
  methods: z.array(z.string()),
  has_payment_api: z.boolean(),
  has_disputes: z.boolean(),
  has_subscriptions: z.boolean(),
  has_account: z.boolean().describe("Whether its account can be put in other states"),
});

/** The OpenAPI document lists the gateway's own. */
export const eventType = z.string();

export const fault = z.object({
  kind: z.enum(FAULT_KINDS),
  endpoint_id: z.string(),
  endpoint_name: z.string(),
  mode,
  started_at: time,
  ends_at: time.nullable(),
  times_left: z.int().nullable(),
  status: z.int().optional(),
  copies: z.int().optional(),
  by: z.string().optional(),
  event: z.string().optional(),
});
export const faultPage = pageOf(fault);

export const apiFault = fault
  .pick({ started_at: true, ends_at: true, times_left: true, status: true })
  .extend({ kind: z.enum(API_FAULT_KINDS) });
export const apiFaultPage = pageOf(apiFault);

export const endpoint = z.object({
  id: z.string(),
  mode,
  name: z.string(),
  url: z.string().nullable().describe("With its password masked"),
  enabled: z.boolean(),
  events: z.array(eventType),
  api_version: z.string().optional().describe("Given when its events have a version of their own"),
  fault: fault.nullable(),
  previous_secret_expires_at: time.nullable(),
});
const warning = z.string().optional().describe("Given when an endpoint of the other mode has the same secret");
export const endpointWithSecret = endpoint.extend({ secret: z.string(), warning });
export const endpointPage = pageOf(endpoint);
export const endpointSecret = z.object({ secret: z.string(), previous_secret_expires_at: time.nullable(), warning });

export const payment = z.object({
  id: z.string(),
  mode,
  status: z.enum(PAYMENT_STATUSES),
  amount: z.int(),
  currency: z.string(),
  amount_text: z.string(),
  amount_decimals: z.int().describe("How many of the amount's digits stand after the point"),
  external_id: z.string().nullable(),
  merchant_ref: z.string().nullable(),
  method: z.string().nullable().describe("Once one has been chosen"),
  refunded: z.int().describe("With what pending refunds hold"),
  dispute: z.enum(DISPUTE_STATUSES).nullable(),
  checkout_url: z.string(),
  created_at: time,
  expires_at: time,
  paid_at: time.nullable(),
});
export const paymentPage = pageOf(payment);
export const paymentReceipt = z.object({ payment_id: z.string(), event_id: z.string() });
export const batchReceipt = z.object({ count: z.int() });

export const refund = z.object({
  id: z.string(),
  payment_id: z.string(),
  external_id: z.string().nullable(),
  mode,
  status: z.enum(REFUND_STATUSES),
  amount: z.int(),
  currency: z.string(),
  amount_text: z.string(),
  reason: z.string().nullable(),
  created_at: time,
});
export const refundPage = pageOf(refund);
export const nextRefund = z.object({ answer: z.enum(REFUND_ANSWERS) });

const period = { period_start: time, period_end: time };

export const subscription = z.object({
  id: z.string(),
  mode,
  status: z.enum(SUBSCRIPTION_STATUSES),
  customer_id: z.string(),
  email: z.string().nullable(),
  items: z.array(z.object({ price: z.string(), name: z.string(), quantity: z.int() })),
  amount: z.int().describe("Of one period, before discounts"),
  currency: z.string(),
  amount_text: z.string(),
  interval: z.string().describe("Such as month or 3 months"),
  ...period,
  trial_ends_at: time.nullable(),
  cancel_at: time.nullable(),
  ended_at: time.nullable(),
  created_at: time,
  fails_next: z.boolean().describe("Whether its next renewal is set to fail"),
  clock_id: z.string().nullable().describe("Null on the simulator's own clock"),
  now: time.describe("On its clock, as its other times are"),
});
export const subscriptionPage = pageOf(subscription);
export const subscriptionDetail = subscription.extend({
  invoices: z
    .array(
      z.object({
        id: z.string(),
        status: z.string(),
        reason: z.string(),
        amount: z.int(),
        amount_text: z.string(),
        ...period,
        attempts: z.int(),
        payment_id: z.string().nullable(),
        created_at: time,
      }),
    )
    .describe("The newest, newest first"),
  events: z.array(z.object({ id: z.string(), type: z.string(), at: time })).describe("The newest, newest first"),
  has_more: z.boolean().describe("Whether older invoices or events are left out"),
});

export const account = z.record(z.string(), z.unknown()).describe("The keys are those that can be changed");

export const attempt = z.object({
  number: z.int().describe("Counts logged requests from 1"),
  rung: z.int().nullable().describe("Null when it spent none"),
  at: time,
  status_code: z.int().nullable(),
  acknowledged: z.boolean().describe("Whether the gateway takes this answer to end the delivery"),
  error: z.object({ code: z.string(), message: z.string() }).nullable(),
  duration_ms: z.int(),
  fault: z.enum(FAULT_KINDS).nullable(),
  manual: z.boolean(),
  url: z.string(),
  request_headers: z.record(z.string(), z.string()),
  request_body: z.string().nullable().describe("What was sent, when that isn't the delivery's body"),
  signed_content: z.string().nullable().describe("The text that was signed, with a secret in it masked"),
  response_body: z.string().nullable(),
  response_truncated: z.boolean(),
  location: z.string().nullable().describe("The answer's Location header"),
});

export const delivery = z.object({
  id: z.string(),
  event_id: z.string(),
  event_type: z.string(),
  payment_id: z.string().nullable(),
  external_id: z.string().nullable(),
  mode,
  endpoint_id: z.string().nullable(),
  endpoint_name: z.string().nullable(),
  status: z.enum(DELIVERY_STATUSES),
  attempt_count: z.int().describe("Rungs spent"),
  max_attempts: z.int(),
  created_at: time,
  next_attempt_at: time.nullable(),
  delayed: z.boolean().describe("Whether a delay fault has put its next attempt off"),
});
export const deliveryPage = pageOf(delivery);
export const deliveryDetail = delivery.extend({ body: z.string(), attempts: z.array(attempt) });
export const bulkResend = z.object({ count: z.int(), acknowledged: z.int(), skipped: z.int() });

const span = z.object({ kind: z.enum(["held", ...FAULT_KINDS]), started_at: time, ended_at: time.nullable() });
export const eventCopy = deliveryDetail.extend({
  planned_attempts: z.array(time).describe("When the remaining rungs fall, if each fails"),
  spans: z.array(span).describe("Holds and faults of its endpoint while it was unfinished"),
});
export const eventDetail = z.object({ id: z.string(), deliveries: z.array(eventCopy) });

export const signedRequest = z.object({ url: z.string(), headers: z.record(z.string(), z.string()), body: z.string() });

const tally = z.object({ counts: z.record(z.enum(DELIVERY_STATUSES), z.int()), success_rate: z.number().nullable() });
export const summary = tally.extend({
  endpoints: z.array(tally.extend({ endpoint_id: z.string(), endpoint_name: z.string(), mode })),
});

export const clock = z.object({ now: time, speed: z.number(), next_due_at: time.nullable() });

export type Page<T> = { data: T[]; has_more: boolean };
export type Refusal = z.infer<typeof refusal>;
export type Health = z.infer<typeof health>;
export type GatewayFacts = z.infer<typeof gatewayFacts>;
export type Fault = z.infer<typeof fault>;
export type ApiFault = z.infer<typeof apiFault>;
export type Endpoint = z.infer<typeof endpoint>;
export type EndpointWithSecret = z.infer<typeof endpointWithSecret>;
export type EndpointSecret = z.infer<typeof endpointSecret>;
export type Payment = z.infer<typeof payment>;
export type PaymentReceipt = z.infer<typeof paymentReceipt>;
export type BatchReceipt = z.infer<typeof batchReceipt>;
export type Refund = z.infer<typeof refund>;
export type Subscription = z.infer<typeof subscription>;
export type SubscriptionDetail = z.infer<typeof subscriptionDetail>;
export type NextRefund = z.infer<typeof nextRefund>;
export type Account = z.infer<typeof account>;
export type Attempt = z.infer<typeof attempt>;
export type Delivery = z.infer<typeof delivery>;
export type DeliveryDetail = z.infer<typeof deliveryDetail>;
export type BulkResend = z.infer<typeof bulkResend>;
export type EventCopy = z.infer<typeof eventCopy>;
export type SignedRequest = z.infer<typeof signedRequest>;
export type EventDetail = z.infer<typeof eventDetail>;
export type Tally = z.infer<typeof tally>;
export type Summary = z.infer<typeof summary>;
export type ClockReading = z.infer<typeof clock>;

/** One logged request, as the stream and the server's log tell of it. */
export interface AttemptNotice {
  delivery: Delivery;
  attempt: Attempt;
}
