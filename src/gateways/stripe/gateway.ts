// Stripe. docs/stripe.md says which of these facts are its own, and which are ours.

import { atEach } from "../../shared/paths.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS, UTC, unixSeconds } from "../../shared/time.ts";
import type { Gateway, PayloadShape } from "../gateway.ts";
import { derivedHex, plainIds } from "../ids.ts";
import { decimalsOf, formatAmount } from "./amounts.ts";
import { billingModel } from "./billing/model.ts";
import { IGNORED, KEY_LIFE_MS, KEY_PREFIXES } from "./calls.ts";
import { stripeChecks } from "./checks.ts";
import {
  delayedTypeOf,
  isDelayed,
  orderFieldsOf,
  repeatedDetailsOf,
  type StripeDetails,
  type StripePayment,
  stemOf,
} from "./details.ts";
import { STRIPE_EVENT_IDS, STRIPE_EVENT_TYPES, stripeEvents } from "./events.ts";
import { holdInstead } from "./holds.ts";
import { intentOf } from "./objects.ts";
import { type StripeOptions, stripeOptions } from "./options.ts";
import { compacting, format, signing } from "./signing.ts";
import { apiVersion } from "./versions.ts";

/** Stripe publishes only "exponential, for up to three days", and three retries in a sandbox. These gaps are ours. */
const LADDER_MS = [15, 60, 120, 240, 480, 960, 960, 1440].map((minutes) => minutes * MINUTE_MS);
const SANDBOX_RETRIES = 3;
const PAYMENT_IDS = plainIds("");

const inObject = (...names: string[]) => names.map((name) => `data.object.${name}`);

const PATHS: PayloadShape["paths"] = {
  ...(atEach(
    [
      "id",
      "type",
      "api_version",
      ...inObject(
        "id",
        "client_reference_id",
        "currency",
        "status",
        "payment_status",
        "payment_intent",
        "metadata.order_id",
        "customer_email",
      ),
    ],
    "text",
  ) as PayloadShape["paths"]),
  ...(atEach(
    inObject("amount_total", "amount_subtotal", "amount", "amount_received"),
    "amount",
  ) as PayloadShape["paths"]),
  livemode: "boolean",
  data: "object",
  "data.object": "object",
  "data.object.metadata": "object",
};

const READS_INTENT =
  "It looks for its order in the payment intent's metadata, which is empty. A Checkout Session and its intent are two objects: a session's metadata isn't copied, and it has no intent until the buyer pays. Give the session payment_intent_data.metadata too, or go by checkout.session.completed.";

function withSessionsMetadata(gateway: Gateway): Gateway {
  const events: Gateway["model"]["events"] = (payment: StripePayment, ...rest) => {
    const { metadata, intentMetadata } = payment.details;
    const details: StripeDetails = { ...payment.details, intentMetadata: { ...metadata, ...intentMetadata } };
    return gateway.model.events({ ...payment, details }, ...rest);
  };
  return { ...gateway, model: { ...gateway.model, events } };
}

function stripeWith(options: StripeOptions, method?: string): Gateway {
  const { events, waitingEvents, eventOf, refundEvents, disputeEvents } = stripeEvents(options);
  const billing = billingModel(options);
  const hasSession = options.product === "session";
  const goesBySession = hasSession && options.fulfils_on === "session";
  const sessionPaid = method === "delayed" ? "checkout.session.async_payment_succeeded" : "checkout.session.completed";
  const methods = options.delayed_methods ? (["card", "delayed"] as const) : (["card"] as const);
  return {
    ...signing,
    description: "Stripe's webhooks, Checkout, payment intents, refunds, disputes and subscriptions",
    currency: "USD",
    timeZone: UTC,
    formatAmount,
    decimalsOf,
    ids: {
      event: STRIPE_EVENT_IDS,
      payment: {
        pattern: "^(cs_test|cs_live|pi)_[0-9a-f]{27}$",
        make: (mode = "test") => `${hasSession ? `cs_${mode}` : "pi"}_${PAYMENT_IDS.make()}`,
      },
    },
    eventTypes: STRIPE_EVENT_TYPES,
    methods,
    apiVersion,
    options: { schema: stripeOptions, values: options, with: (given) => stripeWith(given as StripeOptions) },
    adaptedTo: (details) =>
      stripeWith(
        {
          ...options,
          product: details.product === "intent" || details.product === "session" ? details.product : options.product,
          delayed_methods: options.delayed_methods && delayedTypeOf(details) !== undefined,
        },
        details.method,
      ),
    shape: {
      paths: PATHS,
      idPath: "id",
      typePath: "type",
      amountPaths: goesBySession ? inObject("amount_total", "amount_subtotal") : inObject("amount_received", "amount"),
      statusPaths: inObject(goesBySession ? "payment_status" : "status"),
      orderPaths: goesBySession ? inObject("client_reference_id", "metadata", "id") : inObject("metadata", "id"),
      freeTextPath: goesBySession ? "data.object.customer_details.name" : "data.object.description",
    },
    format,
    loadCheckout: async () => (await import("./checkout.tsx")).stripeCheckout,
    pages: {
      portal: async () => (await import("./billing/pages/portal.tsx")).portalPage(options),
      invoice: async () => (await import("./billing/pages/invoice.tsx")).invoicePage(options),
    },

    delivery: {
      ladderMs: LADDER_MS,
      // A ladder that the user gave is climbed whole.
      retries: (ladderMs, { mode }) =>
        mode === "test" && ladderMs === LADDER_MS ? ladderMs.slice(0, SANDBOX_RETRIES) : ladderMs,
      // No timeout is published. This is that of Stripe's command line.
      deadlineMs: 30 * SECOND_MS,
      endpointsPerMode: 16,
      graceMs: 24 * HOUR_MS,
      dropsWhileDisabled: true,
      goesOnAfterAck: ({ isResend, isUnfinished }) => isResend && isUnfinished,
      acknowledges: ({ status }) => isSuccess(status),
    },
    model: {
      outcomeTypes: {
        succeeded: goesBySession ? sessionPaid : "payment_intent.succeeded",
        expired: hasSession ? "checkout.session.expired" : "payment_intent.canceled",
        failed: "payment_intent.payment_failed",
      },
      events,
      waitingEvents,
      disputeEvents,
      refunds: {
        idOf: ({ publicId }, number) => `re_${stemOf(publicId)}_${number}`,
        events: refundEvents,
        keyLifeMs: KEY_LIFE_MS,
      },
      nextTry: (payment) => (isDelayed(payment) || payment.details.isWaiting ? undefined : {}),
      waitsWith: ["delayed"],
      // Its session is complete, and so can't expire.
      atExpiry: ({ details }) => (details.isWaiting ? "stays" : "expires"),
      ...billing,
      settle: (payment, outcome) => billing.settle?.(payment, outcome) ?? holdInstead(payment, outcome, waitingEvents),
    },
    api: {
      hosts: ["api.stripe.com"],
      keyPrefixes: KEY_PREFIXES,
      ignored: IGNORED,
      sdkPattern: /stripe|laravel\/cashier"/i,
      key: (mode, token = "hookladder") => `sk_${mode}_${token}`,
      load: async () => (await import("./api/mount.ts")).mountStripeApi,
    },
    testing: {
      waiting: options.delayed_methods ? { method: "delayed", isWaiting: true } : undefined,
      orderFields: ({ details }) => orderFieldsOf(details),
      repeatedDetails: repeatedDetailsOf,
      // Checkout holds the buyer back for this long, waiting for the answer.
      advisedAnswerMs: 10 * SECOND_MS,
      // A session that has expired is never paid. Its order may be, in a second session.
      unpaidRules: { expired: { thenPaid: false, afterPaid: "warn" } },
      otherEvents(payment, at) {
        const refund = {
          id: `re_${stemOf(payment.publicId)}_1`,
          status: "succeeded" as const,
          amount: payment.amount,
          at,
        };
        const customer = {
          id: `cus_${derivedHex(payment.publicId).slice(0, 14)}`,
          object: "customer",
          created: unixSeconds(at),
          email: null,
          livemode: payment.mode === "live",
          metadata: {},
        };
        return [
          eventOf(payment, at, ["payment_intent.created", intentOf(payment, "pending")]),
          eventOf(payment, at, ["customer.created", customer]),
          ...refundEvents({ ...payment, details: { ...payment.details, refunds: [refund] } }, refund),
        ];
      },
      repeatsEvents: true,
      checks: stripeChecks(options),
      misreadings: [
        {
          signer: compacting,
          cause:
            "It verifies the body after parsing it and writing it again, and Stripe's JSON is indented. Give constructEvent the raw bytes.",
        },
      ],
      alternatives: () => (goesBySession ? [stripeWith({ ...options, fulfils_on: "intent" })] : []),
      otherForms: () =>
        hasSession
          ? [{ gateway: withSessionsMetadata(stripeWith({ ...options, fulfils_on: "intent" })), cause: READS_INTENT }]
          : [],
      methods,
      hasSeveralEvents: true,
    },
  };
}

export const gateway = stripeWith(stripeOptions.parse({}));
