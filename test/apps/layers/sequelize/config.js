import { fileURLToPath } from "node:url";

const node = (name) => `node "${fileURLToPath(new URL(name, import.meta.url))}"`;

export const gateway = "stripe";
export const database = "postgres";

export const app = (databaseAddress, bug = "") => ({
  setup: node("setup.js"),
  start: node("server.js"),
  env: {
    BUG: bug,
    DATABASE_URL: "${HOOKLADDER_DATABASE}",
    SMTP_URL: "${HOOKLADDER_SMTP_URL}",
    STRIPE_SECRET_KEY: "${HOOKLADDER_API_KEY}",
    STRIPE_WEBHOOK_SECRET: "${HOOKLADDER_SECRET}",
  },
  webhook: "/webhooks/stripe",
  database: databaseAddress,
  offline: true,
  new_order: [
    { request: "POST /signup", json: { email: "${HOOKLADDER_EMAIL}" } },
    { request: "POST /checkout", json: { bags: { gayo: 2, huila: 1 } } },
  ],
});

export const byHand = {
  probe: {
    sql: `SELECT count(*) AS effects, coalesce(min(payment->>'status'), 'none') AS state
          FROM store.orders WHERE cart_id::text = :external_id`,
  },
  invariant: {
    sql: `SELECT NOT EXISTS (
              SELECT FROM store.coffees c
              WHERE bags + (SELECT coalesce(sum(quantity), 0) FROM store.order_lines WHERE coffee_id = c.id) <> 9000)
            AND NOT EXISTS (
              SELECT FROM accounts.customers c
              WHERE beans <> (SELECT coalesce(sum(total_cents / 100), 0) FROM store.orders WHERE customer_id = c.id))
            AND (SELECT coalesce(sum(cents), 0) FROM billing.daily_takings)
              = (SELECT coalesce(sum(total_cents), 0) FROM store.orders)`,
  },
};

export const BUGS = {
  "order-per-payment":
    "Repeats are known by their payment intent, so a second payment for a cart makes a second order.",
  "stock-saved-whole": "The stock is read and saved as a whole number, so orders placed together lose a decrement.",
  "beans-outside-transaction": "Points are added outside the transaction, so a rollback and its retry add them twice.",
  "receipt-per-event": "A payment that is told under a second event id sends a second receipt, and nothing else.",
  "unpaid-in-takings": "A checkout that is complete but unpaid is added to the day's takings.",
  "late-event-overwrites": "An unpaid event that comes after the payment overwrites the status in the order's JSON.",
  "claimed-and-forgotten": "The worker marks an event as taken before its transaction, so a kill or a cut loses it.",
  "any-error-is-duplicate": "Any failure to store an event is taken for a duplicate, and answered with 200.",
  "forgery-takes-id": "A refused event is kept in the inbox under its id, so the real one is dropped as a duplicate.",
  "mail-blocks-order":
    "The receipt is sent inside the transaction, so while mail is down the order is dropped for good.",
};

// Failures only. second-event warns of order-per-payment, and event-order of late-event-overwrites.
export const CAUGHT_BY_HAND = {
  "stock-saved-whole": "parallel-orders",
  "beans-outside-transaction": "crash-mid-request",
  "unpaid-in-takings": "async-payment",
  "claimed-and-forgotten": "crash-mid-request",
  "forgery-takes-id": "wrong-secret",
};
