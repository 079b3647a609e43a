// Each gateway's rules, written again from its page in the docs. They share no code with the product.

import { createHash, createHmac } from "node:crypto";
import { hmac, http, MINUTE } from "../support/servers.js";

const DAY = 1440 * MINUTE;
const minutes = (...gaps) => gaps.map((gap) => gap * MINUTE);
const basic = (key) => `Basic ${btoa(`${key}:`)}`;

function timestamped(header, body, secret) {
  const [t, ...entries] = header.split(",");
  return entries.includes(`v1=${hmac(secret, `${t.slice(2)}.${body}`)}`);
}

const USUAL = { limit: 5, grace: 0, retriesAfter: () => Infinity, refundEvents: [] };

/** `refund` calls the gateway's own API. `refundEvent` is the type that tells of one. */
export const RULES = {
  kasera: {
    ...USUAL,
    gaps: () => minutes(1, 5, 30, 150, 360, 1440),
    grace: DAY,
    paid: "payment.paid",
    method: "card",
    stagesRefunds: true,
    isSignedWith: ({ headers, body }, secret) => timestamped(headers["kasera-signature-v1"], body, secret),
    refund: (url, { id, mode }, amount, key) =>
      http("POST", `${url}/v1/refunds`, {
        headers: { Authorization: `Bearer kp_${mode}_x`, "Idempotency-Key": key },
        body: { transaction_id: id, amount },
      }),
  },
  stripe: {
    ...USUAL,
    gaps: (mode) => minutes(15, 60, 120, 240, 480, 960, 960, 1440).slice(0, mode === "test" ? 3 : 8),
    limit: 16,
    grace: DAY,
    dropsWhileDisabled: true,
    resendKeepsRetries: true,
    keyLife: DAY,
    paid: "checkout.session.completed",
    refundEvents: ["charge.refunded"],
    isSignedWith: ({ headers, body }, secret) => timestamped(headers["stripe-signature"], body, secret),
    async refund(url, { id, mode }, amount, key) {
      const headers = { Authorization: `Bearer sk_${mode}_x` };
      const { payment_intent } = (await http("GET", `${url}/v1/checkout/sessions/${id}`, { headers })).json;
      return http("POST", `${url}/v1/refunds`, {
        headers: { ...headers, "Idempotency-Key": key, "Content-Type": "application/x-www-form-urlencoded" },
        body: String(new URLSearchParams({ payment_intent, amount })),
      });
    },
  },
  midtrans: {
    ...USUAL,
    gaps: () => minutes(2, 10, 30, 90, 210),
    retriesAfter: (answer) => ({ 301: 0, 500: 1, 404: 2, 503: 4 })[answer] ?? 5,
    paid: "settlement",
    method: "qris",
    keyIsSecret: true,
    refundEvents: ["partial_refund", "refund"],
    isSignedWith({ body }, secret) {
      const { order_id, status_code, gross_amount, signature_key } = JSON.parse(body);
      return (
        signature_key ===
        createHash("sha512")
          .update(order_id + status_code + gross_amount + secret)
          .digest("hex")
      );
    },
    refund: (url, { order }, amount, refund_key, secret) =>
      http("POST", `${url}/v2/${order}/refund`, {
        headers: { Authorization: basic(secret) },
        body: { amount, refund_key },
      }),
  },
  xendit: {
    ...USUAL,
    gaps: () => minutes(15, 45, 120, 180, 360, 720),
    paid: "invoice.paid",
    refundEvents: ["refund.succeeded"],
    isSignedWith: ({ headers }, secret) => headers["x-callback-token"] === secret,
    refund: (url, { id, mode }, amount, key) =>
      http("POST", `${url}/refunds`, {
        headers: {
          Authorization: basic(`xnd_${mode === "test" ? "development" : "production"}_x`),
          "Idempotency-Key": key,
        },
        body: { invoice_id: id, amount, reason: "OTHERS" },
      }),
  },
  standard: {
    ...USUAL,
    gaps: () => [5000, ...minutes(5, 30, 120, 300, 600, 840, 1200, 1440)],
    grace: DAY,
    paid: "payment.paid",
    isSignedWith: ({ headers, body }, secret) =>
      headers["webhook-signature"].includes(
        createHmac("sha256", Buffer.from(secret, "base64"))
          .update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`)
          .digest("base64"),
      ),
  },
};
