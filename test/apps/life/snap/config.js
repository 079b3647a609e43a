import { fileURLToPath } from "node:url";

export const gateway = "midtrans";

export const app = (bug = "") => ({
  start: `node "${fileURLToPath(new URL("server.js", import.meta.url))}"`,
  env: {
    BUG: bug,
    MIDTRANS_SERVER_KEY: "${HOOKLADDER_SECRET}",
    DATABASE_FILE: "${HOOKLADDER_TMP}/shop.db",
  },
  offline: true,
  webhook: "/notifications",
  database: "${HOOKLADDER_TMP}/shop.db",
  new_order: [
    {
      request: "POST /orders",
      json: {
        items: [
          { sku: "batik", quantity: 1 },
          { sku: "scarf", quantity: 2 },
        ],
      },
    },
  ],
  advance: "POST /admin/orders/${HOOKLADDER_EXTERNAL_ID}/ship",
});

export const BUGS = {
  "negative-quantity": "A line with a negative quantity is accepted, and takes its price off the other goods.",
  "finish-trusts-query": "The finish page believes transaction_status=settlement in its own address.",
  "finish-cancels-unpaid":
    "A buyer who returns before making the transfer has the order cancelled, and pays for nothing.",
  "start-cancels-pending": "Each start cancels the pending orders, which Midtrans still takes payment for.",
  "only-paid-is-done": "Only the status paid stops a repeat, so a shipped order is packed again.",
  "old-attempt-reverses": "A late denial of an earlier attempt reverses an order that a later attempt paid.",
  "refund-totals-added": "The running total of refunds is added at each notification, so partial refunds count twice.",
  "shipped-is-final": "A refund or a chargeback of a shipped order is acknowledged, and noted nowhere.",
};
