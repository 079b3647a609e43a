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
const PAGE_MS = { least: 5 * MINUTE_MS, most: 7 * DAY_MS };
const QRIS_MS = 15 * MINUTE_MS;

const optional = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);
const text = z.union([z.string(), z.number().transform(String)]);
const whole = field.orText(Number, z.int());
const unit = field
  .orText((given) => given.toLowerCase().replace(/s$/, ""), z.enum(["second", "minute", "hour", "day"]))
  .default("minute");
const item = z.object({ price: whole, quantity: whole.pipe(z.int().min(1)), name: text.default("Item") });
const customField = optional(text.pipe(z.string().max(255)));

const duration = whole.pipe(z.int().min(1));
const start = optional(field.clockStart);

export const orderRequest = z.object({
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
  expiry: optional(z.object({ duration, unit, start_time: start })),
  custom_expiry: optional(z.object({ expiry_duration: duration, unit, order_time: start })),
  page_expiry: optional(z.object({ duration, unit })),
  // PHP writes an empty one as a list.
  metadata: optional(z.union([z.record(z.string(), z.unknown()), z.tuple([]).transform(() => undefined)])),
});

type Expiries = Pick<z.output<typeof orderRequest>, "expiry" | "custom_expiry" | "page_expiry">;

function lifeOf({ expiry, custom_expiry, page_expiry }: Expiries, usualMs: number) {
  const asked = expiry ?? (custom_expiry && { ...custom_expiry, duration: custom_expiry.expiry_duration });
  const startsAt = expiry ? expiry.start_time : custom_expiry?.order_time;
  // The application's clock is the real one, wherever the simulated one stands.
  const startsInMs = startsAt === undefined ? 0 : startsAt - Date.now();
  const paymentMs = Math.min(asked ? startsInMs + asked.duration * UNIT_MS[asked.unit] : usualMs, LIMITS.durationMs);
  if (paymentMs <= 0) throw invalidField(expiry ? "expiry" : "custom_expiry", "must end in the future");
  if (!page_expiry) return { expiresInMs: paymentMs };
  const pageMs = page_expiry.duration * UNIT_MS[page_expiry.unit];
  if (pageMs < PAGE_MS.least || pageMs > PAGE_MS.most) throw invalidField("page_expiry", "must be 5 minutes to 7 days");
  if (asked && paymentMs <= pageMs) return { expiresInMs: paymentMs };
  return { expiresInMs: pageMs, waitingLifeMs: Math.max(paymentMs, pageMs) };
}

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
    page_expiry,
    metadata,
    ...customFields
  } = validate(orderRequest, body ?? {});
  const { order_id, gross_amount } = transaction_details;
  const sum = items?.reduce((total, { price, quantity }) => total + price * quantity, 0);
  if (items?.length && sum !== gross_amount)
    throw invalidField("transaction_details.gross_amount", "is not equal to the sum of item_details");
  const { expiresInMs, waitingLifeMs } = lifeOf(
    { expiry, custom_expiry, page_expiry },
    own.method === "qris" ? QRIS_MS : DAY_MS,
  );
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
    metadata,
    waitingLifeMs,
    finishUrl: callbacks?.finish,
    errorUrl: callbacks?.error,
    notify: notifyOf(headers),
  };
  return {
    external_id: order_id,
    amount: gross_amount,
    expiresInMs,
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
