import { fileURLToPath } from "node:url";

const node = (name) => `node "${fileURLToPath(new URL(name, import.meta.url))}"`;

export const gateway = "xendit";
export const database = "sqlite";

export const app = (databaseAddress, bug = "") => ({
  setup: node("setup.js"),
  start: node("server.js"),
  env: {
    BUG: bug,
    DATABASE_URL: "${HOOKLADDER_DATABASE}",
    RESEND_API_KEY: "re_example",
    XENDIT_SECRET_KEY: "${HOOKLADDER_API_KEY}",
    XENDIT_CALLBACK_TOKEN: "${HOOKLADDER_SECRET}",
  },
  webhook: "/callbacks/xendit",
  database: databaseAddress,
  services: ["api.resend.com"],
  offline: true,
  new_order: [
    {
      request: "POST /api/login",
      json: { email: "dewi@buyers.example", password: "encore" },
      save: { token: "token" },
    },
    { request: "POST /api/gigs/1/bookings", json: { seats: 2 }, auth: { bearer: "${token}" } },
  ],
});

export const byHand = {
  probe: {
    sql: `SELECT ((SELECT count(*) FROM tickets WHERE booking_id = b.id) + seats - 1) / seats AS effects, stage AS state
          FROM bookings b WHERE ref = :external_id`,
  },
  invariant: {
    sql: `WITH sold AS (SELECT coalesce(sum(amount), 0) AS total FROM bookings WHERE stage = 'confirmed')
          SELECT (SELECT sum(payable) FROM promoters) = total * 9 / 10
            AND (SELECT sum(cashback) FROM users) = total / 50
            AND (SELECT coalesce(sum(amount), 0) FROM remittances) = total
            AND (SELECT sum(seats_left) FROM gigs)
              + (SELECT coalesce(sum(seats), 0) FROM bookings WHERE stage <> 'lapsed') = 40000
          FROM sold`,
  },
};

export const BUGS = {
  "stage-read-early": "The stage is read before the call to Xendit, so copies that arrive together all confirm.",
  "payable-read-early": "The promoter's balance is read before the call to Xendit, so parallel payments overwrite it.",
  "cashback-per-callback": "Each repeat of a paid callback adds to the shared buyer's cashback, and to nothing else.",
  "drink-per-callback": "Each repeat of a paid callback adds a drink voucher to the booking's JSON.",
  "repeat-mails-again": "Each repeat of a paid callback mails the tickets again, under a new idempotency key.",
  "late-expiry-frees-seats": "An expiry after the payment puts the seats back on sale, though the booking stands.",
  "forgery-is-booked": "A paid callback with a wrong token is refused, but its money is entered as a remittance.",
  "busy-means-handled": "A write that finds the file locked is taken for another copy at work, and answered with 200.",
  "start-clears-queue": "Waiting jobs are deleted at the start, so a kill leaves a confirmed booking with no tickets.",
  "mail-retry-reprints": "One job prints the tickets and mails them, so each retry while mail is down prints more.",
};

export const CAUGHT_BY_HAND = {
  "stage-read-early": "concurrent-duplicate",
  "payable-read-early": "parallel-orders",
  "cashback-per-callback": "duplicate",
  "late-expiry-frees-seats": "event-order",
  "forgery-is-booked": "wrong-secret",
  "start-clears-queue": "crash-after-ack",
};
