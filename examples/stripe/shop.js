import Stripe from "stripe";
import { orders, required, serve } from "../common/serve.js";

const PRICE = 2500;
const PAID_EVENTS = ["checkout.session.completed", "checkout.session.async_payment_succeeded"];

const LAPSES = new Map([
  ["checkout.session.expired", "expired"],
  ["checkout.session.async_payment_failed", "failed"],
]);

const secret = required("STRIPE_WEBHOOK_SECRET");
const stripe = new Stripe(required("STRIPE_SECRET_KEY"), { timeout: 3000, maxNetworkRetries: 0 });

/** What has become of the order, if the event says that all its money has gone back. */
function reversalIn({ type, data }) {
  if (type === "charge.refunded" && data.object.refunded) return "refunded";
  if (type === "charge.dispute.closed" && data.object.status === "lost") return "charged back";
}

await serve({
  async checkout(returnUrlOf) {
    const id = orders.add(PRICE, "USD");
    const session = await stripe.checkout.sessions.create({
      mode: "payment",
      client_reference_id: id,
      line_items: [
        { quantity: 1, price_data: { currency: "usd", unit_amount: PRICE, product_data: { name: "Coffee" } } },
      ],
      success_url: returnUrlOf(id),
      cancel_url: returnUrlOf(id),
      payment_intent_data: { metadata: { order_id: id } },
    });
    return session.url;
  },

  async webhook({ body, headers }) {
    let event;
    try {
      event = stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret);
    } catch {
      return 400;
    }
    const reversal = reversalIn(event);
    if (reversal) {
      const { data } = await stripe.checkout.sessions.list({ payment_intent: event.data.object.payment_intent });
      for (const session of data) orders.end(session.client_reference_id, reversal);
    }
    if (LAPSES.has(event.type)) orders.lapse(event.data?.object?.client_reference_id, LAPSES.get(event.type));
    // The session stays open after a card is declined, so only its intent tells of that.
    if (event.type === "payment_intent.payment_failed") orders.lapse(event.data?.object?.metadata?.order_id, "failed");
    if (!PAID_EVENTS.includes(event.type)) return 200;
    const id = event.data?.object?.id;
    if (typeof id !== "string") return 400;
    // If this throws, the shop answers 503, and Stripe sends the event again.
    const session = await stripe.checkout.sessions.retrieve(id);
    // A delayed payment is complete days before it is paid.
    if (session.payment_status !== "unpaid")
      orders.fulfil(session.client_reference_id, session.amount_total, session.currency);
    return 200;
  },
});
