import { fileURLToPath } from "node:url";

export const gateway = "stripe";

export const app = (bug = "") => ({
  start: `node "${fileURLToPath(new URL("server.js", import.meta.url))}"`,
  env: {
    BUG: bug,
    STRIPE_SECRET_KEY: "${HOOKLADDER_API_KEY}",
    STRIPE_WEBHOOK_SECRET: "${HOOKLADDER_SECRET}",
    DATABASE_FILE: "${HOOKLADDER_TMP}/shop.db",
  },
  offline: true,
  webhook: "/webhooks/stripe",
  database: "${HOOKLADDER_TMP}/shop.db",
  new_order: [{ request: "POST /orders", json: { sku: "lamp", quantity: 2, price: 4500 } }],
  advance: "POST /admin/orders/${HOOKLADDER_EXTERNAL_ID}/ship",
});

export const BUGS = {
  "price-from-cart": "The price is taken from the buyer's request, so a buyer can name their own.",
  "complete-means-paid": "The success page fulfils a complete session whose delayed payment is still unpaid.",
  "any-session-pays": "The success page takes any paid session of the same amount, so one payment buys many orders.",
  "return-races-webhook": "The success page reads the order before asking Stripe, so a webhook meanwhile doubles it.",
  "repeat-unships": "A late repeat, or a reload of the success page, puts a shipped order back to paid.",
  "partial-refund-cancels": "A refund of any size marks the whole order refunded, so the rest is never shipped.",
  "early-refund-dropped": "A refund that overtakes the paid event is dropped, and the order is then fulfilled.",
  "won-dispute-cancels": "Every closed dispute marks the order charged back, even one that the shop won.",
};
