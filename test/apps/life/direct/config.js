import { fileURLToPath } from "node:url";

export const gateway = "stripe";

export const app = (bug = "") => ({
  start: `node "${fileURLToPath(new URL("server.js", import.meta.url))}"`,
  env: {
    BUG: bug,
    STRIPE_SECRET_KEY: "${HOOKLADDER_API_KEY}",
    STRIPE_WEBHOOK_SECRET: "${HOOKLADDER_SECRET}",
    ORDERS_FILE: "${HOOKLADDER_TMP}/orders.json",
  },
  offline: true,
  webhook: "/webhooks/stripe",
  probe: "GET /orders/${HOOKLADDER_EXTERNAL_ID}",
  new_order: [{ request: "POST /orders", json: { sku: "notebook", quantity: 3, payment_method: "pm_card_visa" } }],
  advance: "POST /admin/orders/${HOOKLADDER_EXTERNAL_ID}/ship",
});

export const BUGS = {
  "saved-after-charge": "The order is saved after the create call, so a webhook that comes first is dropped.",
  "stale-file-written-back":
    "The file as read before the create call is written back, undoing all that came meanwhile.",
  "retry-charges-again": "A create call whose answer is lost is retried under a new key, and charges the card twice.",
  "writes-are-deferred": "The file is written up to two seconds after the answer, so a crash loses a payment.",
  "repeat-revives-refunded": "A late repeat of the paid event makes a refunded order paid, with another parcel.",
  "last-refund-wins":
    "The refunded total is the last event's, so refunds out of order make a refunded order paid again.",
  "any-refund-cancels": "Refunding a second payment marks the order refunded, though its first payment stands.",
  "dispute-has-no-order": "The order's id is sought in the dispute's own metadata, so a lost dispute is never noted.",
};
