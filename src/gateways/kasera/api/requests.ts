// What the API takes. The rules that span fields are with their routes.

import * as z from "zod";
import { badInput } from "../../../shared/errors.ts";
import { instant } from "../../../shared/input/fields.ts";
import { PAYMENT_STATUSES } from "../../../shared/vocabulary.ts";

export const MAX_KEY_LENGTH = 255;
export const MAX_EXPIRY_MINUTES = 10_080;
const MAX_LABEL_LENGTH = 64;

const amount = z.int().min(1).max(1_000_000_000);

/** Clients commonly send null or "" for what they don't have. */
const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional());
const text = (length: number) => optional(z.string().max(length));
const flag = optional(z.boolean());

const nameAndEmail = {
  name: text(120),
  email: optional(
    z
      .string()
      .max(254)
      .regex(/^[^\s@]+@[^\s@]+\.[^\s@]+$/, "must be an email address"),
  ),
};
const phone = (pattern: RegExp, example: string) =>
  optional(z.string().max(32).regex(pattern, `must be a phone number such as ${example}`));

export const customerSchema = z.object({
  ...nameAndEmail,
  phone: phone(/^(?:\+[1-9]\d{6,14}|08\d{7,12})$/, "+628123456789 or 08123456789"),
  address: optional(z.object({ line: text(200), city: text(100), postal_code: text(10) })),
});

export const transactionRequest = z.object({
  amount,
  external_id: text(MAX_LABEL_LENGTH),
  merchant_ref: text(MAX_LABEL_LENGTH),
  description: text(255),
  expires_in_minutes: optional(z.int().meta({ minimum: 1, maximum: MAX_EXPIRY_MINUTES })),
  payment_methods: optional(z.array(z.string().max(32)).max(32)),
  customer: optional(customerSchema),
  payer: optional(z.object({ ...nameAndEmail, phone: phone(/^\+[1-9]\d{6,14}$/, "+628123456789") })),
  order_items: optional(
    z.array(z.object({ name: z.string().min(1).max(120), price: z.int().min(1), quantity: z.int().min(1) })).max(50),
  ),
  checkout: optional(
    z.object({
      is_name_required: flag,
      is_email_required: flag,
      is_phone_required: flag,
      steps: optional(z.array(z.string().max(32)).max(8)),
    }),
  ),
  return_url: text(2048),
  delivery_date: optional(z.iso.date("must be a date, as YYYY-MM-DD")),
  delivery_terms_shown: flag,
  send_receipt: z.unknown().optional().describe("Accepted, and not acted on"),
});

export const transactionQuery = z.object({
  limit: z.coerce.number().int().min(1).max(100).catch(20).default(20),
  starting_after: optional(z.string()),
  status: z.enum(PAYMENT_STATUSES).optional(),
  external_id: z.string().min(1).optional(),
  merchant_ref: z.string().min(1).optional(),
  created_after: instant.optional(),
  created_before: instant.optional(),
});

export const refundRequest = z.object({
  transaction_id: z.string().min(1).max(MAX_LABEL_LENGTH),
  amount: amount.optional().describe("Default: all that remains"),
  reason: text(255),
});

export function objectIn(body: unknown): object {
  if (body instanceof Object && !Array.isArray(body)) return body;
  throw badInput("The body must be a JSON object.", "invalid_body");
}
