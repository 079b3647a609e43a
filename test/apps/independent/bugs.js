// Start server.js with BUG set to one of these names to switch that one mistake on.
export const BUGS = {
  "signature-optional":
    "The signature is checked only when its header is present, so an outsider leaves it off and gets goods free.",
  "signature-prefix":
    "Both digests are cut to the shorter length before comparing, so an empty or truncated v1 forges a payment.",
  "empty-secret": "An empty SECRET is used as the HMAC key, so on a misconfigured deploy anyone can sign a payment.",
  "lookup-not-bound":
    "An API lookup replaces the signature but the order comes from the body, so one real payment buys others' orders.",
  "first-signature-only":
    "Only the first v1 is read, so a shop still on the old secret refuses real payments during the rotation grace.",
  "body-as-latin1":
    "The body is read as Latin-1 and hashed as UTF-8, so a payment by a customer with a non-ASCII name is refused.",
  "age-from-created-at":
    "The replay window is also applied to the event's created_at, so any retry after five minutes is refused for good.",
  "amount-unchecked": "The amount paid is never compared with the order's, so a small payment buys a large order.",
  "failed-counts-as-paid": "Every payment event but an expiry is taken as paid, so a failed payment ships the order.",
  "expired-is-final": "Only an order still awaiting payment can be paid, so money after an expiry or failure is lost.",
  "late-expiry-overwrites":
    "A late expiry or failure overwrites a paid order, which loses its payment and lets another one ship it again.",
  "dedupe-by-payment":
    "Events are deduplicated by payment id, so a payment's paid event is dropped after its failed or expired one.",
  "claim-before-work":
    "The event is marked as seen before the work, so after a crash or an API outage its retry is dropped.",
  "ack-before-work": "The 200 is sent before the work is done, so a crash or an outage loses the payment for good.",
  "api-error-means-unpaid":
    "An error status from the gateway's API is read as 'not paid' and acknowledged, so the payment is never retried.",
  "in-flight-leak":
    "An event's in-flight mark is not cleared when the work throws, so its retries are acknowledged as duplicates.",
  "second-payment-ships": "Each new payment ships without a look at the order, so an order paid twice ships twice.",
  "stale-order-read":
    "The order is read before its lock is taken, so two payments for one order that arrive together both ship it.",
  "ship-before-commit":
    "The shipment is written before the transaction that records the payment, so a crash between them ships twice.",
  "revenue-after-commit":
    "Revenue is booked after the transaction that records the event, so a crash between them loses it from the books.",
};
