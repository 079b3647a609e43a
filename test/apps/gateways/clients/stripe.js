import Stripe from "stripe";
import { API_TIMEOUT_MS, bug, GATEWAY_KEY, GATEWAY_URL, SECRET } from "../config.js";
import { parseObject, Refusal } from "../untrusted.js";

const { hostname, port } = new URL(GATEWAY_URL);
export const stripe = new Stripe(GATEWAY_KEY, {
  host: hostname,
  port: port || 80,
  protocol: "http",
  timeout: API_TIMEOUT_MS,
  maxNetworkRetries: 0,
  telemetry: false,
});

export const PRICE = { amount: 2500, currency: "USD" };

export function createCheckoutSession(order, extra = {}) {
  const price = { currency: order.currency.toLowerCase(), unit_amount: order.amount, product_data: { name: "Coffee" } };
  return stripe.checkout.sessions.create({
    mode: "payment",
    client_reference_id: order.id,
    line_items: [{ quantity: 1, price_data: price }],
    success_url: "https://shop.example/thanks?session_id={CHECKOUT_SESSION_ID}",
    ...extra,
  });
}

export function verifiedEvent(rawBody, headers) {
  const given = headers["stripe-signature"];
  const signature = bug("takes-any-scheme") ? given?.replaceAll("v0=", "v1=") : given;
  if (bug("signature-optional") && !signature) return parseObject(rawBody);
  const payload = bug("reserializes-body") ? JSON.stringify(parseObject(rawBody)) : rawBody;
  try {
    return stripe.webhooks.constructEvent(payload, signature, SECRET);
  } catch (error) {
    // Any error: some malformed headers throw other classes than the SDK's verification error.
    throw new Refusal(400, error.message);
  }
}

export const paymentOfSession = (session) => ({
  id: session.payment_intent,
  amount: session.amount_total,
  currency: session.currency,
});
