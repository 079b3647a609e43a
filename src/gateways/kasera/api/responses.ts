// What the API gives. The routes only need the types; the schemas are loaded for the OpenAPI document.

import * as z from "zod";
import { PAYMENT_STATUSES, REFUND_STATUSES } from "../../../shared/vocabulary.ts";

const time = z.iso.datetime({ offset: true });
const text = z.string().optional();
const person = z.object({ name: text, email: text, phone: text });

const instrument = z.discriminatedUnion("type", [
  z.object({ type: z.literal("qr"), qr_string: z.string() }),
  z.object({ type: z.literal("payment_code"), payment_code: z.string(), bank: text, display_name: z.string() }),
  z.object({
    type: z.literal("redirect"),
    redirect_url: text.describe("Only while the transaction is pending"),
    display_name: z.string(),
  }),
]);

export const transaction = z.object({
  id: z.string(),
  status: z.enum(PAYMENT_STATUSES),
  currency: z.string(),
  amount: z.int(),
  fee: z.int(),
  net: z.int(),
  description: z.string(),
  external_id: text,
  merchant_ref: text,
  customer: person.extend({ address: z.object({ line: text, city: text, postal_code: text }).optional() }).optional(),
  payer: person.optional(),
  order_items: z.array(z.object({ name: z.string(), price: z.int(), quantity: z.int() })).optional(),
  return_url: text,
  checkout_url: z.string(),
  source: z.enum(["api", "merchant", "payment_page", "unknown"]),
  payment_method: z.string(),
  payment: instrument.optional().describe("Once a method has been chosen"),
  instructions: z.object({ title: z.string(), steps: z.array(z.string()) }),
  expires_at: time,
  paid_at: time.nullable(),
  created_at: time,
  livemode: z.boolean(),
});
export const transactionPage = z.object({ data: z.array(transaction), has_more: z.boolean() });

export const method = z.object({
  code: z.string(),
  display_name: z.string(),
  type: z.enum(["qr", "payment_code", "redirect"]),
  min_amount: z.int(),
  max_amount: z.int(),
  fee: z.object({ percent_bps: z.int(), flat: z.int(), label: z.string() }),
  required_customer_fields: z.array(z.string()),
});
export const methodList = z.object({ data: z.array(method) });

export const refund = z.object({
  id: z.string(),
  transaction_id: z.string(),
  status: z.enum(REFUND_STATUSES),
  currency: z.string(),
  amount: z.int(),
  reason: text,
  failure_reason: text.describe("Only when it has failed"),
  created_at: time,
  livemode: z.boolean(),
});

export const refusalWith = (codes: string[]) =>
  z.object({
    error: z.object({
      code: z.enum(codes),
      message: z.string(),
      fields: z.record(z.string(), z.string()).optional(),
      request_id: z.string(),
    }),
  });

export type TransactionView = z.infer<typeof transaction>;
export type MethodView = z.infer<typeof method>;
export type RefundView = z.infer<typeof refund>;
