// Checkout, fulfilled from the signed body of payment_intent.succeeded with no call to the API.
import { createCheckoutSession, paymentOfSession, verifiedEvent } from "../clients/stripe.js";
import { bug } from "../config.js";
import { findOrder, fulfil, markUnpaid } from "../orders.js";

export { PRICE } from "../clients/stripe.js";

export function startPayment(order) {
  // A session's own metadata isn't copied to its intent.
  return createCheckoutSession(order, { payment_intent_data: { metadata: { order_id: order.id } } });
}

export function handleWebhook(rawBody, headers) {
  const event = verifiedEvent(rawBody, headers);
  const object = event.data?.object;
  const order = findOrder(object?.metadata?.order_id ?? object?.client_reference_id);
  if (!order) return;
  switch (event.type) {
    case "payment_intent.succeeded":
      if (bug("failure-is-final") && order.state === "failed") return;
      return fulfil(order.id, { id: object.id, amount: object.amount_received, currency: object.currency });
    case "payment_intent.payment_failed":
      return markUnpaid(order.id, "failed");
    case "checkout.session.expired":
      return markUnpaid(order.id, "expired");
    case "checkout.session.completed":
      if (bug("ships-on-both-events") && object.payment_status === "paid") {
        fulfil(order.id, paymentOfSession(object), object.id);
      }
  }
}
