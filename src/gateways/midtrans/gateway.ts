// Midtrans. docs/midtrans.md says which of these facts are its own, and which are ours.

import { conflict } from "../../shared/errors.ts";
import { atEach } from "../../shared/paths.ts";
import type { PaymentDetails } from "../../shared/payment.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { MINUTE_MS, SECOND_MS } from "../../shared/time.ts";
import { edited } from "../event.ts";
import type { Gateway, PayloadShape } from "../gateway.ts";
import { uuidIds } from "../ids.ts";
import { WIB } from "../indonesia.ts";
import { IGNORED, KEY_PREFIXES } from "./calls.ts";
import { midtransChecks } from "./checks.ts";
import {
  chargebacksOf,
  DASHBOARD_TEST,
  dashboardTest,
  MIDTRANS_REFUNDS,
  NOTIFICATION_IDS,
  notification,
  notificationsOf,
} from "./notifications.ts";
import { MIDTRANS_FORMAT, signing, wholeAmountSigner } from "./signing.ts";
import { MIDTRANS_METHODS, type MidtransDetails, type MidtransPayment, TRANSACTION_STATUSES } from "./transaction.ts";

/** The longest gaps. Midtrans draws each at random below these. */
const LADDER_MS = [2, 10, 30, 90, 210].map((minutes) => minutes * MINUTE_MS);
const RETRIES_BY_STATUS: Record<number, number> = { 301: 0, 302: 0, 303: 0, 400: 2, 404: 2, 500: 1, 503: 4 };
const UUIDS = uuidIds("");
const TEXT_FIELDS =
  "transaction_time transaction_status transaction_id status_message status_code settlement_time payment_type order_id merchant_id gross_amount fraud_status expiry_time currency custom_field1 custom_field2 custom_field3";

const KNOWS_ONLY_CAPTURE =
  "It fulfils on a card's capture, and ignores settlement. QRIS, bank transfers and e-wallets are only ever told as settlement. Fulfil on both.";

/** Without the checks that are about a settlement, which would only say the same again. */
const byCardOnly = (gateway: Gateway): Gateway => ({
  ...gateway,
  testing: {
    ...gateway.testing,
    begun: { isBegun: true, method: "credit_card" } as MidtransDetails,
    checks: midtransChecks("credit_card"),
  },
});

function midtransFor({ product, method }: PaymentDetails): Gateway {
  const fixed = product === "core" ? method : undefined;
  return {
    ...signing,
    description: "Midtrans' notifications, Snap, the Core API, refunds and chargebacks",
    currency: "IDR",
    timeZone: WIB,
    ids: { event: NOTIFICATION_IDS, payment: { ...UUIDS, make: () => `${UUIDS.make().slice(0, -2)}00` } },
    eventTypes: TRANSACTION_STATUSES,
    methods: MIDTRANS_METHODS,
    ping: { type: DASHBOARD_TEST, event: dashboardTest },
    adaptedTo: midtransFor,
    shape: {
      paths: atEach(TEXT_FIELDS.split(" "), "text") as PayloadShape["paths"],
      typePath: "transaction_status",
      amountPaths: ["gross_amount"],
      statusPaths: ["status_code"],
      orderPaths: ["order_id", "transaction_id"],
    },
    format: MIDTRANS_FORMAT,
    loadCheckout: async () => (await import("./checkout.tsx")).midtransCheckout,

    delivery: {
      ladderMs: LADDER_MS,
      retries: (ladderMs, { lastStatus }) => ladderMs.slice(0, RETRIES_BY_STATUS[lastStatus() ?? 0]),
      redirects: { statuses: [307, 308], mostHops: 5 },
      deadlineMs: 15 * SECOND_MS,
      // Midtrans has one.
      endpointsPerMode: 5,
      graceMs: 0,
      acknowledges: ({ status }) => isSuccess(status),
    },
    model: {
      outcomeTypes: {
        succeeded: method === "credit_card" ? "capture" : "settlement",
        expired: "expire",
        failed: "deny",
      },
      events: notificationsOf,
      refunds: MIDTRANS_REFUNDS,
      disputeEvents: chargebacksOf,
      waitingEvents: (payment, at) => [notification(payment, "pending", at)],
      waitsWith: ["qris", "bank_transfer"],
      atExpiry: ({ details }) => (details.waitingLifeMs && !details.isWaiting ? "expires untold" : "expires"),
      nextTry: ({ details }: MidtransPayment) =>
        details.product === "core"
          ? undefined
          : ({ attempt: (details.attempt ?? 0) + 1, isWaiting: false } as MidtransDetails),
      admit({ external_id, mode = "test" }, state) {
        const [newest] = external_id ? state.payments({ external_id, mode }, 1) : [];
        if (newest?.status !== "pending" || !newest.details.product) return;
        throw conflict(
          "order_pending",
          `Your application has already made the payment ${newest.publicId} for that order. To pay it, give that id without an amount or order.`,
        );
      },
    },
    api: {
      hosts: ["api.sandbox.midtrans.com", "app.sandbox.midtrans.com", "api.midtrans.com", "app.midtrans.com"],
      keyPrefixes: KEY_PREFIXES,
      ignored: IGNORED,
      sdkPattern: /midtrans|veritrans/i,
      // One server key signs notifications and opens the API.
      key: (mode, token = "hookladder", secret) => secret ?? `${mode === "test" ? "SB-" : ""}Mid-server-${token}`,
      preload: { file: "preload/midtrans.cjs", sdk: "midtrans-client" },
      load: async () => (await import("./api.ts")).mountMidtransApi,
    },
    testing: {
      advisedAnswerMs: 5 * SECOND_MS,
      begun: { isBegun: true } as MidtransDetails,
      refundable: { isSettled: true } as MidtransDetails,
      unpaidRules: {
        // A deny after a settlement is a bank's reversal, which a handler may act on.
        failed: { thenPaid: fixed ? false : "fail", afterPaid: false, checkedBy: "retry-after-deny" },
        expired: { thenPaid: false, afterPaid: "warn" },
      },
      otherEvents(payment, at) {
        const refunded = {
          ...payment,
          details: {
            ...payment.details,
            refunds: [{ id: UUIDS.make(), status: "succeeded" as const, amount: payment.amount, at }],
          },
        };
        const others = { authorize: "200", failure: "202" };
        return [
          notification(refunded, "refund", at),
          ...Object.entries(others).map(([type, status_code]) => ({
            ...edited(notification(payment, "pending", at), { transaction_status: type, status_code }),
            type,
          })),
        ];
      },
      checks: midtransChecks(fixed),
      otherForms: () =>
        fixed
          ? []
          : [{ gateway: byCardOnly(midtransFor({ product, method: "credit_card" })), cause: KNOWS_ONLY_CAPTURE }],
      misreadings: [
        {
          signer: wholeAmountSigner,
          cause:
            'It hashes the amount as 150000, and Midtrans signs "150000.00". Use gross_amount just as the body has it.',
        },
      ],
      methods: fixed ? [] : MIDTRANS_METHODS,
      hasSeveralEvents: true,
    },
  };
}

export const gateway = midtransFor({});
