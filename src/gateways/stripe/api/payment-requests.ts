// One-off sessions, intents and refunds. Parameters that aren't read here are ignored, and `IGNORED` has those that matter.

import * as z from "zod";
import { invalidField } from "../../../shared/errors.ts";
import * as field from "../../../shared/input/fields.ts";
import { validate } from "../../../shared/input/validate.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { PaymentOpening } from "../../../shared/payment.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../../shared/time.ts";
import { pageUrl } from "../../api-parts.ts";
import { nameOf } from "../billing/life/drafting.ts";
import type { Reader } from "../billing/reader.ts";
import { orderFieldsOf, type StripeDetails } from "../details.ts";
import { metadata as givenMetadata, listOf, whole } from "./params.ts";

const LIFETIME_MS = { least: 30 * MINUTE_MS, most: 24 * HOUR_MS };

const amount = whole(z.int().min(1).max(99_999_999));
const metadata = givenMetadata.transform((given) => given ?? undefined).optional();

const lineItem = z.object({
  quantity: whole(z.int().min(1).max(999_999)),
  price: z.string().optional(),
  price_data: z
    .object({
      currency: field.currency,
      unit_amount: whole(z.int().min(0)),
      product_data: z.object({ name: z.string().min(1) }).optional(),
    })
    .optional(),
});

const shippingOption = z.object({
  shipping_rate_data: z
    .object({ fixed_amount: z.object({ amount: whole(z.int().min(0)), currency: field.currency }) })
    .optional(),
});

/** What a session has in every mode. */
export const sessionShape = {
  success_url: pageUrl.optional(),
  cancel_url: pageUrl.optional(),
  return_url: pageUrl.optional(),
  ui_mode: z.string().max(40).optional(),
  client_reference_id: z.string().max(200).optional(),
  customer: z.string().max(255).optional(),
  customer_email: z.string().max(800).optional(),
  expires_at: whole(z.int()).optional(),
  metadata,
};

const sessionRequest = z.object({
  ...sessionShape,
  mode: z.enum(["payment", "subscription", "setup"]),
  line_items: listOf(lineItem),
  shipping_options: listOf(shippingOption)
    .refine((options) => options.length <= 5, "may have at most 5")
    .optional(),
  payment_method_types: listOf(z.string()).optional(),
  payment_intent_data: z.object({ metadata, description: z.string().max(1000).optional() }).optional(),
});

const intentRequest = z.object({
  amount,
  currency: field.currency,
  description: z.string().max(1000).optional(),
  metadata,
  payment_method_types: listOf(z.string()).optional(),
  confirm: z.enum(["true", "false"]).optional(),
  customer: sessionShape.customer,
  payment_method: z.string().optional(),
  confirmation_token: z.string().optional(),
});

export const refundRequest = z.object({
  payment_intent: z.string().optional(),
  charge: z.string().optional(),
  amount: amount.optional(),
  reason: z.enum(["duplicate", "fraudulent", "requested_by_customer"]).optional(),
  metadata,
});

export function orderIdIn(details: StripeDetails): string | undefined {
  const { own, others } = orderFieldsOf(details);
  return own ?? Object.values(others)[0];
}

function lineOf({ quantity, price, price_data }: z.output<typeof lineItem>, index: number, books: Reader) {
  if (price_data)
    return {
      name: price_data.product_data?.name ?? "Item",
      quantity,
      unitAmount: price_data.unit_amount,
      currency: price_data.currency,
    };
  if (price === undefined) throw invalidField(`line_items.${index}`, "needs price or price_data", "parameter_missing");
  const known = books.get("price", price, `line_items.${index}.price`);
  if (known.recurring)
    throw invalidField(`line_items.${index}.price`, "is recurring, so it needs the mode subscription");
  const [name, currency] = [nameOf(books, price), known.currency.toUpperCase()];
  return { name, quantity, unitAmount: known.unit_amount, currency, priceId: price };
}

export function readSessionBasics(given: z.output<z.ZodObject<typeof sessionShape>>) {
  const embedding = given.ui_mode?.startsWith("hosted") ? undefined : given.ui_mode;
  if (embedding && given.success_url)
    throw invalidField("success_url", "isn't allowed with this ui_mode. Use return_url");
  // The application's clock is the real one, wherever the simulated one stands.
  const expiresInMs = given.expires_at === undefined ? LIFETIME_MS.most : given.expires_at * SECOND_MS - Date.now();
  if (expiresInMs < LIFETIME_MS.least - MINUTE_MS || expiresInMs > LIFETIME_MS.most + MINUTE_MS)
    throw invalidField("expires_at", "must be 30 minutes to 24 hours from now");
  const details: StripeDetails = {
    product: "session",
    metadata: given.metadata,
    reference: given.client_reference_id,
    embedding,
    successUrl: embedding ? given.return_url : given.success_url,
    cancelUrl: given.cancel_url,
    customer: { email: given.customer_email },
    customerId: given.customer || undefined,
  };
  return { details, expiresInMs };
}

export function readSession(body: unknown, books: Reader): PaymentOpening {
  const given = validate(sessionRequest, body);
  const lines = given.line_items.map((item, index) => lineOf(item, index, books));
  const rates = given.shipping_options?.map((option) => option.shipping_rate_data?.fixed_amount);
  const total = lines.reduce((sum, { unitAmount, quantity }) => sum + unitAmount * quantity, rates?.[0]?.amount ?? 0);
  if (rates?.some((rate) => rate && rate.currency !== lines[0]?.currency))
    throw invalidField("shipping_options", "must be in the currency of line_items");
  const { details: basics, expiresInMs } = readSessionBasics(given);
  if (new Set(lines.map(({ currency }) => currency)).size > 1)
    throw invalidField("line_items", "must all be in one currency");
  if (total < 1)
    throw invalidField("line_items", "add up to nothing, and a free order isn't simulated", "amount_too_small");
  if (!amount.safeParse(total).success)
    throw invalidField("line_items", "add up to more than 99999999", "amount_too_large");
  const { metadata: intentMetadata, description } = given.payment_intent_data ?? {};
  const details: StripeDetails = {
    ...basics,
    lines,
    description,
    intentMetadata,
    methodTypes: given.payment_method_types,
    postages: rates?.map((rate) => rate?.amount ?? 0),
  };
  return {
    amount: total,
    currency: lines[0]?.currency,
    external_id: orderIdIn(details),
    expiresInMs,
    details,
  };
}

export function readIntent(body: unknown): PaymentOpening & { isConfirmed: boolean; method?: string } {
  const { amount, currency, description, metadata, payment_method_types, confirm, customer, ...means } = validate(
    intentRequest,
    body,
  );
  const isConfirmed = confirm === "true";
  if (isConfirmed && !means.payment_method && !means.confirmation_token)
    throw invalidField("payment_method", "is required");
  const details: StripeDetails = {
    product: "intent",
    description,
    intentMetadata: metadata,
    methodTypes: payment_method_types,
    customerId: customer || undefined,
  };
  // An intent waits for ever.
  return {
    amount,
    currency,
    external_id: orderIdIn(details),
    expiresInMs: LIMITS.durationMs,
    details,
    isConfirmed,
    method: means.payment_method,
  };
}
