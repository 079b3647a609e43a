// The faults that BUG can plant, by design. Each is one `bug("name")` in that design's file or in its client.
export const BUGS = {
  stripe: {
    "reserializes-body": "verifies JSON.stringify of the parsed body, not the bytes that were signed",
    "ships-unpaid-session": "ships a completed session without looking at payment_status",
    "ignores-async-success": "never hears of a delayed payment: listens only for checkout.session.completed",
    "dedupes-by-event-id": "ships again when the same session comes under a new event id",
    "checks-before-retrieving": "looks for a shipment before it awaits the session, so parallel deliveries all ship",
  },
  "stripe-intents": {
    "signature-optional": "trusts the body when there is no Stripe-Signature header",
    "failure-is-final": "ignores an intent that succeeds after a declined card",
    "ships-on-both-events": "ships for payment_intent.succeeded and again for checkout.session.completed",
  },
  "midtrans-hash": {
    "ignores-status-code": "believes transaction_status, which the hash doesn't cover, without status_code 200",
    "hashes-plain-amount": "hashes 150000 where Midtrans hashed 150000.00",
    "ships-on-capture-and-settlement": "ships a card payment at capture and again at settlement",
    "deny-is-final": "ignores a second attempt that settles after a denied one",
    "requires-fraud-status": "ignores a settlement that has no fraud_status",
    "late-pending-reopens": "lets a late pending notification turn a paid order back to pending",
  },
  "midtrans-asks": {
    "status-from-body": "calls notification() as if it verified the body, then acts on the body",
    "order-from-body": "takes the status from the API but order_id from the body, so one payment buys any order",
  },
  xendit: {
    "token-optional": "compares x-callback-token only when one is sent",
    "ships-on-any-callback": "takes every callback for a payment, EXPIRED included",
    "ignores-amount": "ships whatever amount was paid",
    "expiry-overwrites-paid": "lets a late EXPIRED turn a paid order to expired",
    "fails-dashboard-test": "throws on an invoice it doesn't know, such as the dashboard's test",
  },
  "xendit-sessions": {
    "ships-on-capture-too": "ships for payment.capture and again for payment_session.completed",
    "failure-is-final": "ignores a session that is completed after a failed try",
    "answers-200-on-error": "answers 200 when its database fails, so Xendit never retries",
  },
};
