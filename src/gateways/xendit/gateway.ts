// Xendit. docs/xendit.md says which of these facts are its own, and which are ours.

import { randomUUID } from "node:crypto";
import * as z from "zod";
import { HookladderError } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { atEach } from "../../shared/paths.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { MINUTE_MS, SECOND_MS } from "../../shared/time.ts";
import type { Gateway, PayloadShape } from "../gateway.ts";
import { WIB } from "../indonesia.ts";
import { JSON_BODY } from "../signing/formats.ts";
import { CALLBACK_IDS, callbackOf, callbacksOf, refundCallback, XENDIT_EVENT_TYPES } from "./callbacks.ts";
import { IGNORED, KEY_PREFIXES } from "./calls.ts";
import { xenditChecks } from "./checks.ts";
import { hasSeveralTries, newIdOf, PRODUCTS, type Product, productOf, type XenditPayment } from "./details.ts";
import { DASHBOARD_INVOICE } from "./invoices.ts";
import { xenditPaymentOf } from "./payment-requests.ts";
import { signing } from "./signing.ts";

const LADDER_MS = [15, 45, 120, 180, 360, 720].map((minutes) => minutes * MINUTE_MS);
/** Virtual accounts and shop counters. */
const ONE_WAY_CHANNELS = /_VIRTUAL_ACCOUNT$|^(?:ALFAMART|INDOMARET)$/;
const PING = "dashboard.test";

const xenditOptions = z.strictObject({
  product: field.choice(PRODUCTS).default("invoice"),
  fulfils_on: field.choice(["session", "payment"]).default("session"),
});
type XenditOptions = z.output<typeof xenditOptions>;

const PATHS = {
  ...atEach(
    "id external_id status currency description payer_email payment_method payment_channel paid_at event data.reference_id data.status data.currency data.payment_id data.payment_request_id data.description".split(
      " ",
    ),
    "text",
  ),
  ...atEach(
    ["amount", "paid_amount", "data.amount", "data.request_amount", "data.charge_amount", "data.capture_amount"],
    "amount",
  ),
  data: "object",
} as PayloadShape["paths"];

const OUTCOME_TYPES: Record<Product, Gateway["model"]["outcomeTypes"]> = {
  invoice: { succeeded: "invoice.paid", expired: "invoice.expired" },
  payment_request: { succeeded: "payment.capture", expired: "payment_request.expiry", failed: "payment.failure" },
  session: { succeeded: "payment_session.completed", expired: "payment_session.expired", failed: "payment.failure" },
  // A charge that runs out is told as a failure too.
  ewallet: { succeeded: "ewallet.capture", failed: "ewallet.failure" },
};

const authorizations = (payment: XenditPayment, at: number) => [
  callbackOf(
    "payment.authorization",
    { ...xenditPaymentOf(payment, "succeeded", at), status: "AUTHORIZED", captures: undefined },
    at,
  ),
];

function xenditWith(options: XenditOptions): Gateway {
  const { product, fulfils_on } = options;
  const goesBySession = product === "session" && fulfils_on === "session";
  const events: Gateway["model"]["events"] = (payment, outcome, at) => {
    const all = callbacksOf(payment, productOf(payment, product), outcome, at);
    return fulfils_on === "payment" ? all.reverse() : all;
  };
  return {
    ...signing,
    description: "Xendit's callbacks, Invoices, payment requests, Sessions, e-wallets and refunds",
    currency: "IDR",
    timeZone: WIB,
    ids: {
      event: CALLBACK_IDS,
      payment: { pattern: "^((ps-)?[0-9a-f]{24}|(pr-|ewc_)[0-9a-f-]{36})$", make: () => newIdOf(product) },
    },
    eventTypes: XENDIT_EVENT_TYPES,
    ping:
      product === "invoice"
        ? { type: PING, event: () => ({ id: CALLBACK_IDS.make(), type: PING, payload: DASHBOARD_INVOICE }) }
        : undefined,
    options: { schema: xenditOptions, values: options, with: (given) => xenditWith(given as XenditOptions) },
    adaptedTo: (details) =>
      xenditWith({ ...options, product: PRODUCTS.find((each) => each === details.product) ?? product }),
    shape:
      product === "invoice"
        ? {
            paths: PATHS,
            typePath: "status",
            amountPaths: ["amount", "paid_amount"],
            statusPaths: [],
            orderPaths: ["external_id", "id"],
          }
        : {
            paths: PATHS,
            typePath: "event",
            amountPaths:
              product === "ewallet"
                ? ["data.capture_amount", "data.charge_amount"]
                : [goesBySession ? "data.amount" : "data.request_amount"],
            statusPaths: ["data.status"],
            orderPaths: ["data.reference_id"],
          },
    format: JSON_BODY,
    loadCheckout: async () => (await import("./checkout.tsx")).xenditCheckout,

    delivery: {
      ladderMs: LADDER_MS,
      deadlineMs: 30 * SECOND_MS,
      // Xendit has one URL for each product.
      endpointsPerMode: 5,
      graceMs: 0,
      acknowledges: ({ status }) => isSuccess(status),
    },
    model: {
      outcomeTypes: {
        ...OUTCOME_TYPES[product],
        ...(product === "session" && !goesBySession && { succeeded: "payment.capture" }),
      },
      events,
      nextTry: (payment) => (hasSeveralTries(productOf(payment, product)) ? {} : undefined),
      refunds: {
        idOf: () => `rfd-${randomUUID()}`,
        admit({ details: { channelCode = "" } }: XenditPayment) {
          if (ONE_WAY_CHANNELS.test(channelCode))
            throw new HookladderError(400, "REFUND_NOT_SUPPORTED", `A payment by ${channelCode} can't be refunded.`);
        },
        events: (payment, refund) => [refundCallback(payment, productOf(payment, product), refund)],
      },
    },
    api: {
      hosts: ["api.xendit.co"],
      keyPrefixes: KEY_PREFIXES,
      ignored: IGNORED,
      sdkPattern: /xendit/i,
      key: (mode, token = "hookladder") => `xnd_${mode === "test" ? "development" : "production"}_${token}`,
      load: async () => (await import("./api.ts")).mountXenditApi,
    },
    testing: {
      unpaidRules: {
        // Xendit documents late payments, and leaves it to the merchant to fulfil or to refund.
        expired: { thenPaid: "warn", afterPaid: "fail" },
        ...(!hasSeveralTries(product) && { failed: { thenPaid: false, afterPaid: "warn" } }),
      },
      // Each product has a URL of its own, and so have refunds.
      otherEvents: product === "payment_request" || product === "session" ? authorizations : undefined,
      whyNoRefunds: "Xendit tells of refunds at a URL of their own.",
      silenceHint: "A callback's fields are in snake_case, though the SDK's types have them in camelCase.",
      checks: xenditChecks(product, events),
      alternatives: () => [
        ...(goesBySession ? [xenditWith({ product, fulfils_on: "payment" })] : []),
        ...(product === "invoice"
          ? (["payment_request", "session", "ewallet"] as const).map((other) =>
              xenditWith({ fulfils_on, product: other }),
            )
          : []),
      ],
      hasSeveralEvents: true,
    },
  };
}

export const gateway = xenditWith(xenditOptions.parse({}));
