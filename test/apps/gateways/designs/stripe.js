// Checkout by Stripe's fulfilment guide: the event names a session, and the API says whether it is paid.
import { randomUUID } from "node:crypto";
import { createCheckoutSession, paymentOfSession, stripe, verifiedEvent } from "../clients/stripe.js";
import { bug } from "../config.js";
import { findOrder, fulfil, markUnpaid } from "../orders.js";

export { PRICE } from "../clients/stripe.js";
export const startPayment = createCheckoutSession;

export async function handleWebhook(rawBody, headers) {
  const event = verifiedEvent(rawBody, headers);
  const order = findOrder(event.data?.object?.client_reference_id);
  if (!order) return;
  switch (event.type) {
    case "checkout.session.completed":
      return fulfilCheckout(order, event);
    case "checkout.session.async_payment_succeeded":
      if (bug("ignores-async-success")) return;
      return fulfilCheckout(order, event);
    case "checkout.session.async_payment_failed":
      return markUnpaid(order.id, "failed");
    case "checkout.session.expired":
      return markUnpaid(order.id, "expired");
  }
}

async function fulfilCheckout(order, event) {
  if (bug("checks-before-retrieving") && order.shipments > 0) return;
  const session = await stripe.checkout.sessions.retrieve(event.data.object.id, { expand: ["line_items"] });
  // A bank debit completes the session days before the money arrives.
  if (session.payment_status === "unpaid" && !bug("ships-unpaid-session")) return;
  let oncePer = order.id;
  if (bug("dedupes-by-event-id")) oncePer = event.id;
  if (bug("checks-before-retrieving")) oncePer = randomUUID();
  fulfil(order.id, paymentOfSession(session), oncePer);
}
