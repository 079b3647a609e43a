// Snap and the Core API take the same order. Fields that aren't read here are ignored.

import type { IncomingHttpHeaders } from "node:http";
import * as z from "zod";
import { invalidField } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { validate } from "../../shared/input/validate.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { PaymentDetails, PaymentOpening } from "../../shared/payment.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../shared/time.ts";
import { pageUrl, wholeAmount } from "../api-parts.ts";
import { MIDTRANS_METHODS, type MidtransDetails } from "./transaction.ts";

const UNIT_MS = { second: SECOND_MS, minute: MINUTE_MS, hour: HOUR_MS, day: DAY_MS };
const MOST_URLS = 3;
const QRIS_MS = 15 * MINUTE_MS;

const optional = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);
const text = z.union([z.string(), z.number().transform(String)]);
const whole = field.orText(Number, z.int());
const unit = field
  .orText((given) => given.toLowerCase().replace(/s$/, ""), z.enum(["second", "minute", "hour", "day"]))
  .default("minute");
const item = z.object({ price: whole, quantity: whole.pipe(z.int().min(1)), name: text.default("Item") });
const customField = optional(text.pipe(z.string().max(255)));

const order = z.object({
  transaction_details: z.object({
    order_id: text.pipe(z.string().regex(/^[\w~.-]{1,50}$/, "must be 1 to 50 letters, digits or - _ ~ .")),
    gross_amount: wholeAmount,
  }),
  item_details: optional(z.union([z.array(item), item.transform((one) => [one])])),
  customer_details: optional(
    z.object({ first_name: optional(text), last_name: optional(text), email: optional(text), phone: optional(text) }),
  ),
  custom_field1: customField,
  custom_field2: customField,
  custom_field3: customField,
  callbacks: optional(z.object({ finish: optional(pageUrl), error: optional(pageUrl) })),
  expiry: optional(z.object({ duration: whole.pipe(z.int().min(1)), unit })),
  custom_expiry: optional(z.object({ expiry_duration: whole.pipe(z.int().min(1)), unit })),
});

const charge = z.object({
  payment_type: z
    .string()
    .refine(
      (type) => MIDTRANS_METHODS.some((each) => each === type),
      `only these are simulated: ${MIDTRANS_METHODS.join(", ")}`,
    ),
  bank_transfer: optional(z.object({ bank: field.choice(["bca", "bni", "bri", "cimb", "permata"]) })),
  qris: optional(z.object({ acquirer: optional(z.string()) })),
  credit_card: optional(z.object({ token_id: z.string().min(1), authentication: optional(z.boolean()) })),
});

export const midtransRefund = z.object({
  refund_key: optional(z.string().max(255)),
  amount: optional(wholeAmount),
  reason: optional(z.string().max(255)),
});

/** With both headers, the override wins. That is our choice. */
function notifyOf(headers: IncomingHttpHeaders): PaymentDetails["notify"] {
  const name = ["x-override-notification", "x-append-notification"].find((each) => headers[each]);
  if (!name) return undefined;
  const given = String(headers[name])
    .split(",")
    .map((url) => url.trim());
  const urls = validate(z.object({ [name]: z.array(field.endpointUrl).max(MOST_URLS) }), { [name]: given })[name] ?? [];
  return { urls, replaces: name.includes("override") };
}

export function readOrder(body: unknown, headers: IncomingHttpHeaders, own: MidtransDetails): PaymentOpening {
  const {
    transaction_details,
    item_details: items,
    customer_details: buyer,
    callbacks,
    expiry,
    custom_expiry,
    ...customFields
  } = validate(order, body ?? {});
  const { order_id, gross_amount } = transaction_details;
  const sum = items?.reduce((total, { price, quantity }) => total + price * quantity, 0);
  if (items?.length && sum !== gross_amount)
    throw invalidField("transaction_details.gross_amount", "is not equal to the sum of item_details");
  const askedMs = expiry
    ? expiry.duration * UNIT_MS[expiry.unit]
    : custom_expiry && custom_expiry.expiry_duration * UNIT_MS[custom_expiry.unit];
  const customer = buyer && {
    name: [buyer.first_name, buyer.last_name].filter(Boolean).join(" "),
    email: buyer.email,
    phone: buyer.phone,
  };
  const details: MidtransDetails = {
    ...own,
    items,
    customer,
    customFields,
    finishUrl: callbacks?.finish,
    errorUrl: callbacks?.error,
    notify: notifyOf(headers),
  };
  return {
    external_id: order_id,
    amount: gross_amount,
    expiresInMs: Math.min(askedMs ?? (own.method === "qris" ? QRIS_MS : DAY_MS), LIMITS.durationMs),
    details,
  };
}

/** A card without 3-D Secure is captured at once. */
export function readCharge(body: unknown): { details: MidtransDetails; isImmediate: boolean } {
  const { payment_type: method, bank_transfer, qris, credit_card } = validate(charge, body ?? {});
  if (method === "credit_card" && !credit_card) throw invalidField("credit_card", "is required");
  const isImmediate = method === "credit_card" && !credit_card?.authentication;
  return {
    isImmediate,
    details: {
      product: "core",
      method,
      bank: bank_transfer?.bank ?? "permata",
      acquirer: qris?.acquirer,
      isWaiting: !isImmediate,
    },
  };
}
