// One-off sessions, intents and refunds. Parameters that aren't read here are ignored, and `IGNORED` has those that matter.

import * as z from "zod";
import { invalidField } from "../../../shared/errors.ts";

import { validate } from "../../../shared/input/validate.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { PaymentOpening } from "../../../shared/payment.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../../shared/time.ts";
import { pageUrl } from "../../api-parts.ts";
import { requireChargeable } from "../amounts.ts";
import type { Reader } from "../billing/reader.ts";
import { orderFieldsOf, type StripeDetails } from "../details.ts";
import { metadata as givenMetadata, knownCurrency, listOf, whole } from "./params.ts";
import { basketShape, totalOf } from "./totals.ts";

const LIFETIME_MS = { least: 30 * MINUTE_MS, most: 24 * HOUR_MS };

const amount = whole(z.int().min(1));
const methodTypes = listOf(z.string()).optional();
const methodShape = { payment_method_types: methodTypes, allowed_payment_method_types: methodTypes };
export const captureMethod = z.enum(["automatic", "automatic_async", "manual"]).optional();
const metadata = givenMetadata.transform((given) => given ?? undefined).optional();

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

export const sessionRequest = z.object({
  ...sessionShape,
  mode: z.enum(["payment", "subscription", "setup"]),
  ...basketShape,
  ...methodShape,
  payment_intent_data: z
    .object({ metadata, description: z.string().max(1000).optional(), capture_method: captureMethod })
    .optional(),
});

export const intentRequest = z.object({
  amount,
  currency: knownCurrency,
  capture_method: captureMethod,
  description: z.string().max(1000).optional(),
  metadata,
  ...methodShape,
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

/** A test pays each order as an automatic payment, so there a manual capture is only reported. */
export const capturing = (asked: string | undefined, isUnderTest: boolean, param: string) => ({
  isManual: (asked === "manual" && !isUnderTest) || undefined,
  ignored: asked === "manual" && isUnderTest ? [param] : [],
});

type Opening = PaymentOpening & { ignored: string[] };

export function readSession(body: unknown, books: Reader, isUnderTest: boolean): Opening {
  const given = validate(sessionRequest, body);
  const { amount, currency, details: basket, unknown } = totalOf(given, books);
  const { details: basics, expiresInMs } = readSessionBasics(given);
  if (amount === 0 && isUnderTest)
    throw invalidField(
      "line_items",
      "add up to nothing, and a free order isn't simulated in a test",
      "amount_too_small",
    );
  if (amount > 0) requireChargeable(amount, currency, "line_items");
  const { metadata: intentMetadata, description, capture_method } = given.payment_intent_data ?? {};
  const { isManual, ignored } = capturing(capture_method, isUnderTest, "payment_intent_data.capture_method");
  const email = books.find("customer", given.customer ?? "")?.email;
  const details: StripeDetails = {
    ...basics,
    ...(email && { buyer: { email } }),
    ...basket,
    description,
    intentMetadata,
    methodTypes: given.payment_method_types ?? given.allowed_payment_method_types,
    ...(amount === 0 ? { methodTypes: ["card"] } : { isManual }),
  };
  return { amount, currency, external_id: orderIdIn(details), expiresInMs, details, ignored: [...unknown, ...ignored] };
}

export function readIntent(body: unknown, isUnderTest: boolean): Opening & { isConfirmed: boolean; method?: string } {
  const given = validate(intentRequest, body);
  const { amount, currency, payment_method: method } = given;
  requireChargeable(amount, currency, "amount");
  const isConfirmed = given.confirm === "true";
  if (isConfirmed && !method && !given.confirmation_token) throw invalidField("payment_method", "is required");
  const { isManual, ignored } = capturing(given.capture_method, isUnderTest, "capture_method");
  const details: StripeDetails = {
    product: "intent",
    description: given.description,
    intentMetadata: given.metadata,
    methodTypes: given.payment_method_types ?? given.allowed_payment_method_types,
    customerId: given.customer || undefined,
    isManual,
  };
  // An intent waits for ever.
  const expiresInMs = LIMITS.durationMs;
  return { amount, currency, external_id: orderIdIn(details), expiresInMs, details, ignored, isConfirmed, method };
}
