/** Each bug, with the harm that it does. All of them pass the audit: only the sequence above each one shows it. */
export const BUGS = {
  // An order expires or fails, the shop starts again, and the order is paid late.
  "start-up-purges-lapsed-orders": "lost",
  // The database breaks, an expiry or failure is refused, the database is repaired, and that order is paid late.
  "lapse-keeps-lock-on-error": "lost",
  // The database breaks, three requests in a row are refused, a payment arrives, and the shop is killed.
  "open-breaker-buffers-in-memory": "lost",
  // One order's payment is held up, a later event gets through, the shop restarts gracefully, and the first arrives.
  "resumes-from-newest-event": "lost",
  // An order expires or fails, it is paid late, and the shop starts again.
  "backorder-stays-open": "doubled",
  // The database breaks, one payment is refused three times, the database is repaired, and the payment is retried.
  "third-failure-ships-directly": "doubled",
  // The database breaks, an expiry or failure is refused, and the shop restarts gracefully before a retry gets in.
  "handover-forgets-event-type": "unpaid",
  // An order's expiry or failure is held up, it is paid late, the shop starts again, and the first event arrives.
  "paid-cache-starts-cold": "state",
  // An order expires or fails, it is paid late, and the first event comes again.
  "late-payment-keeps-reservation": "invariant",
  // An event is handled, the database breaks, and the same event comes again.
  "duplicate-count-is-not-awaited": "died",
};

const { BUG } = process.env;
if (BUG && !Object.hasOwn(BUGS, BUG)) throw new Error(`There is no bug called ${BUG}.`);

export const bug = (name) => name === BUG;
