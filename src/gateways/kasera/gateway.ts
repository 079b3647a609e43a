// Kasera Pay. docs/kasera.md says which of these facts are the provider's, and which are ours.

import { badInput, HookladderError } from "../../shared/errors.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../shared/time.ts";
import type { Gateway } from "../gateway.ts";
import { uuidIds } from "../ids.ts";
import { WIB } from "../indonesia.ts";
import { JSON_BODY } from "../signing/formats.ts";
import { CARD, METHOD_CODES, methodOf } from "./methods.ts";
import { accountChanges, type KaseraOptions, kaseraOptions, ORDINARY_ACCOUNT } from "./options.ts";
import { otherPayloads } from "./other-events.ts";
import { EVENT_TYPE_OF, PING_TYPE, paymentPayload, pingPayload, SHAPE } from "./payloads.ts";
import { signerOf, signing } from "./signing.ts";

const ids = { event: uuidIds("evt_"), payment: uuidIds("payreq_") };

const kaseraWith = (options: KaseraOptions): Gateway => ({
  ...signing,
  description: "Kasera Pay's webhooks, payment API and checkout",
  currency: "IDR",
  timeZone: WIB,
  ids,
  eventTypes: [EVENT_TYPE_OF.succeeded, EVENT_TYPE_OF.expired, EVENT_TYPE_OF.failed],
  ping: {
    type: PING_TYPE,
    event(mode, at) {
      const id = ids.event.make();
      return { id, type: PING_TYPE, payload: pingPayload(id, mode, at) };
    },
  },
  methods: METHOD_CODES,
  sources: ["merchant", "api", "payment_page", "unknown"],
  account: { changes: accountChanges, configured: { ...ORDINARY_ACCOUNT, ...options.account } },
  options: { schema: kaseraOptions, values: options, with: kaseraWith },
  shape: SHAPE,
  format: JSON_BODY,
  signer: signerOf(options),
  loadCheckout: async () => (await import("./checkout/checkout.tsx")).checkout,

  delivery: {
    // The provider publishes only "seven attempts in about 33 hours"; these gaps and the deadline are ours.
    ladderMs: [1, 5, 30, 150, 360, 1440].map((minutes) => minutes * MINUTE_MS),
    deadlineMs: 10 * SECOND_MS,
    endpointsPerMode: 5,
    graceMs: 24 * HOUR_MS,
    acknowledges: ({ status }) => isSuccess(status),
  },
  model: {
    outcomeTypes: EVENT_TYPE_OF,
    events: (payment, outcome, at, id = ids.event.make()) => [
      { id, type: EVENT_TYPE_OF[outcome], payload: paymentPayload(id, payment, outcome, at) },
    ],
    cancel: () => ({ status: "canceled" }),
    refunds: {
      idOf: () => uuidIds("rfd_").make(),
      admit(payment) {
        const method = methodOf(payment);
        if (method !== CARD)
          throw badInput(`Only card payments can be refunded, and this was by ${method.code}.`, "refund_not_supported");
      },
    },
    processRefund(answer) {
      if (answer !== "refused") return answer === "unresolved" ? "pending" : "succeeded";
      throw new HookladderError(
        502,
        "refund_refused",
        "The processor refused. Nothing was refunded, so you may retry.",
      );
    },
  },
  api: {
    hosts: ["pay.kasera.id"],
    keyPrefixes: { kp_test_: "test", kp_live_: "live" },
    sdkPattern: /kasera/i,
    key: (mode, token = "hookladder") => `kp_${mode}_${token}`,
    load: async () => (await import("./api/routes.ts")).mountPaymentApi,
  },
  testing: {
    otherEvents: (payment, at) =>
      otherPayloads(payment, at, ids.event.make).map((payload) => ({ id: payload.id, type: payload.type, payload })),
    hasOneCurrency: true,
    whyNoRefunds: "Kasera Pay sends no event for a refund.",
  },
});

export const gateway = kaseraWith({});
