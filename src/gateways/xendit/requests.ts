// Fields that aren't read here are ignored.

import * as z from "zod";
import { invalidField } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { validate } from "../../shared/input/validate.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { PaymentOpening } from "../../shared/payment.ts";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../shared/time.ts";
import { pageUrl } from "../api-parts.ts";
import type { Product, XenditDetails } from "./details.ts";

const SESSION_MS = 30 * MINUTE_MS;

const reference = z.string().min(1).max(255);
const amount = z.number().pipe(z.int("must be a whole number, since fractions aren't simulated")).pipe(field.amount);
const country = z.string().regex(/^[A-Z]{2}$/, "must be two capital letters");
const object = z
  .record(z.string(), z.unknown())
  .nullish()
  .transform((value) => value ?? undefined);
const described = { description: z.string().optional(), metadata: object };

export const invoiceRequest = z.object({
  external_id: reference,
  amount,
  ...described,
  currency: field.currency.optional(),
  payer_email: z.string().optional(),
  customer: object,
  invoice_duration: field.orText(Number, z.number().min(1).max(31_536_000)).default(86_400),
  success_redirect_url: pageUrl.optional(),
  failure_redirect_url: pageUrl.optional(),
  items: z.array(z.looseObject({ name: z.string(), price: z.number(), quantity: z.number() })).optional(),
  fees: z.array(z.object({ type: z.string(), value: z.number() })).optional(),
});

const paymentRequest = z.object({
  reference_id: reference,
  type: z.literal("PAY", "only the type PAY is simulated"),
  country,
  currency: field.currency,
  request_amount: amount,
  channel_code: z.string().min(1),
  ...described,
  channel_properties: z
    .looseObject({ success_return_url: pageUrl.optional(), failure_return_url: pageUrl.optional() })
    .default({}),
});

const session = z.object({
  reference_id: reference,
  session_type: z.literal("PAY", "only the type PAY is simulated"),
  mode: z.literal("PAYMENT_LINK", "only the mode PAYMENT_LINK is simulated"),
  amount,
  currency: field.currency,
  country,
  ...described,
  expires_at: field.instant.optional(),
  success_return_url: pageUrl.optional(),
  cancel_return_url: pageUrl.optional(),
});

const ewalletCharge = z.object({
  reference_id: reference,
  currency: field.currency,
  amount,
  checkout_method: z.literal("ONE_TIME_PAYMENT", "only the method ONE_TIME_PAYMENT is simulated"),
  channel_code: z.string().min(1),
  channel_properties: z
    .looseObject({ success_redirect_url: pageUrl.optional(), failure_redirect_url: pageUrl.optional() })
    .default({}),
  metadata: object,
});

export const xenditRefund = z.object({
  invoice_id: z.string().optional(),
  payment_request_id: z.string().optional(),
  reference_id: reference.optional(),
  amount: amount.optional(),
  currency: field.currency.optional(),
  metadata: object,
  reason: z.enum(["FRAUDULENT", "DUPLICATE", "REQUESTED_BY_CUSTOMER", "CANCELLATION", "OTHERS"]).optional(),
});

type Opening = PaymentOpening & { details: XenditDetails };

export const XENDIT_READERS: Record<Product, (body: unknown) => Opening> = {
  invoice(body) {
    const {
      external_id,
      amount,
      currency,
      invoice_duration,
      payer_email,
      success_redirect_url,
      failure_redirect_url,
      customer,
      ...kept
    } = validate(invoiceRequest, body);
    const details = {
      ...kept,
      payerEmail: payer_email,
      successUrl: success_redirect_url,
      failureUrl: failure_redirect_url,
      echoed: { customer },
    };
    return { external_id, amount, currency, expiresInMs: Math.round(invoice_duration * SECOND_MS), details };
  },
  payment_request(body) {
    const { reference_id, request_amount, currency, channel_code, channel_properties, type, ...kept } = validate(
      paymentRequest,
      body,
    );
    const details = {
      ...kept,
      channelCode: channel_code,
      successUrl: channel_properties.success_return_url,
      failureUrl: channel_properties.failure_return_url,
      echoed: { channel_properties },
    };
    return { external_id: reference_id, amount: request_amount, currency, expiresInMs: DAY_MS, details };
  },
  ewallet(body) {
    const { reference_id, amount, currency, channel_code, channel_properties, metadata } = validate(
      ewalletCharge,
      body,
    );
    const details = {
      metadata,
      channelCode: channel_code,
      successUrl: channel_properties.success_redirect_url,
      failureUrl: channel_properties.failure_redirect_url,
      echoed: { channel_properties },
    };
    return { external_id: reference_id, amount, currency, expiresInMs: SESSION_MS, details };
  },
  session(body) {
    const {
      reference_id,
      amount,
      currency,
      expires_at,
      success_return_url,
      cancel_return_url,
      session_type,
      mode,
      ...kept
    } = validate(session, body);
    // The application's clock is the real one, wherever the simulated one stands.
    const expiresInMs = expires_at === undefined ? SESSION_MS : Math.min(expires_at - Date.now(), LIMITS.durationMs);
    if (expiresInMs <= 0) throw invalidField("expires_at", "must be in the future");
    return {
      external_id: reference_id,
      amount,
      currency,
      expiresInMs,
      details: { ...kept, successUrl: success_return_url, failureUrl: cancel_return_url },
    };
  },
};
