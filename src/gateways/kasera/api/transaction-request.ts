// What `POST /v1/transactions` takes, and each of its refusals.

import * as z from "zod";
import { badInput, invalidField } from "../../../shared/errors.ts";
import { validate } from "../../../shared/input/validate.ts";
import { MINUTE_MS } from "../../../shared/time.ts";
import type { Mode } from "../../../shared/vocabulary.ts";
import type { TransactionDetails } from "../details.ts";
import { fits, METHODS, type Method, methodByCode } from "./methods.ts";

export interface TransactionRequest {
  amount: number;
  external_id: string | undefined;
  merchant_ref: string | undefined;
  expiresInMs: number | undefined;
  details: TransactionDetails;
}

const MAX_AMOUNT = 1_000_000_000;
const MAX_LABEL_LENGTH = 64;
const MAX_EXPIRY_MINUTES = 10_080;
const DELIVERY_TERMS_ABOVE = 1_000_000;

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

const schema = z.object({
  amount: z.int().min(1).max(MAX_AMOUNT),
  external_id: text(MAX_LABEL_LENGTH),
  merchant_ref: text(MAX_LABEL_LENGTH),
  description: text(255),
  expires_in_minutes: optional(z.int()),
  payment_methods: optional(z.array(z.string()).max(32)),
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
      steps: optional(z.array(z.string())),
    }),
  ),
  return_url: text(2048),
  delivery_date: optional(z.iso.date("must be a date, as YYYY-MM-DD")),
  delivery_terms_shown: flag,
  send_receipt: z.unknown().optional(),
});

type Body = z.output<typeof schema>;

function namedMethods({ payment_methods = [] }: Body): Method[] {
  return [...new Set(payment_methods)].map((code) => {
    const method = methodByCode(code);
    if (method) return method;
    const cause = `"${code}" is unknown; expected one of: ${METHODS.map((each) => each.code).join(", ")}`;
    throw invalidField("payment_methods", cause, "payment_method_unavailable");
  });
}

function checkAmount({ amount, order_items = [] }: Body, named: Method[]): void {
  const noneFits = !METHODS.some((method) => fits(method, amount));
  const unfit = (named.length === 0 && noneFits ? METHODS : named).find((method) => !fits(method, amount));
  if (unfit && amount < unfit.min_amount)
    throw invalidField("amount", `must be at least ${unfit.min_amount} for ${unfit.code}`, "amount_too_small");
  if (unfit) throw invalidField("amount", `must be at most ${unfit.max_amount} for ${unfit.code}`, "amount_too_large");
  const total = order_items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  if (order_items.length > 0 && total !== amount)
    throw invalidField("order_items", `add up to ${total}, but the amount is ${amount}`, "order_items_mismatch");
}

function checkTerms(
  { amount, expires_in_minutes: minutes = 1, return_url, delivery_date, delivery_terms_shown }: Body,
  mode: Mode,
): void {
  if (minutes < 1) throw invalidField("expires_in_minutes", "must be at least 1", "expiry_too_short");
  if (minutes > MAX_EXPIRY_MINUTES)
    throw invalidField("expires_in_minutes", `must be at most ${MAX_EXPIRY_MINUTES}`, "expiry_too_long");
  const scheme = mode === "test" ? /^https?:\/\//i : /^https:\/\//i;
  if (return_url && !(scheme.test(return_url) && URL.canParse(return_url)))
    throw invalidField("return_url", "must be an https URL, or http with a test key");
  if (amount <= DELIVERY_TERMS_ABOVE) return;
  if (!delivery_date)
    throw invalidField("delivery_date", `is required above ${DELIVERY_TERMS_ABOVE}`, "delivery_date_required");
  if (!delivery_terms_shown)
    throw invalidField(
      "delivery_terms_shown",
      `must be true above ${DELIVERY_TERMS_ABOVE}`,
      "delivery_terms_not_shown",
    );
}

/** The dotted paths in `given` that the schema left out of `kept`. */
function droppedPaths(given: unknown, kept: unknown): string[] {
  if (!(given instanceof Object && kept instanceof Object) || given === kept) return [];
  return Object.entries(given).flatMap(([key, value]) => {
    if (Object.hasOwn(kept, key)) return droppedPaths(value, Reflect.get(kept, key)).map((path) => `${key}.${path}`);
    return value === null ? [] : [key];
  });
}

export function readTransactionRequest(given: unknown, mode: Mode): TransactionRequest & { unknownFields: string[] } {
  if (!(given instanceof Object) || Array.isArray(given))
    throw badInput("The body must be a JSON object.", "invalid_body");
  const body = validate(schema, given);
  const {
    amount,
    external_id,
    merchant_ref,
    expires_in_minutes,
    customer,
    payer,
    description,
    order_items,
    return_url,
    checkout,
  } = body;
  const named = namedMethods(body);
  checkAmount(body, named);
  checkTerms(body, mode);
  const missing = named.flatMap(({ needs }) => needs).find((field) => !customer?.[field]?.trim());
  if (missing && !checkout)
    throw invalidField(
      `customer.${missing}`,
      "is required by the method, unless `checkout` collects it",
      "customer_required",
    );

  const offered = named.length > 0 ? named.map(({ code }) => code) : undefined;
  const method = named.length === 1 && !missing ? offered?.[0] : undefined;
  return {
    amount,
    external_id,
    merchant_ref,
    expiresInMs: expires_in_minutes && expires_in_minutes * MINUTE_MS,
    details: { customer, payer, description, order_items, return_url, checkout, offered, method },
    unknownFields: droppedPaths(given, body),
  };
}
