// Payment Sessions, over fetch. Each try has events of its own, but only the session's completion ships.
import { verifiedCallback } from "../clients/xendit.js";
import { API_TIMEOUT_MS, bug, GATEWAY_KEY, GATEWAY_URL } from "../config.js";
import { findOrder, fulfil, markUnpaid } from "../orders.js";

export { PRICE } from "../clients/xendit.js";

export async function startPayment(order) {
  const response = await fetch(`${GATEWAY_URL}/sessions`, {
    method: "POST",
    headers: { authorization: `Basic ${btoa(`${GATEWAY_KEY}:`)}`, "content-type": "application/json" },
    body: JSON.stringify({
      reference_id: order.id,
      session_type: "PAY",
      mode: "PAYMENT_LINK",
      amount: order.amount,
      currency: order.currency,
      country: "ID",
    }),
    signal: AbortSignal.timeout(API_TIMEOUT_MS),
  });
  const session = await response.json();
  if (!response.ok) throw new Error(`Xendit answered ${response.status} ${session.error_code}`);
  return session;
}

export function handleWebhook(rawBody, headers) {
  const callback = verifiedCallback(rawBody, headers);
  try {
    applyEvent(callback);
  } catch (error) {
    if (!bug("answers-200-on-error")) throw error;
  }
}

function applyEvent({ event, data }) {
  const order = findOrder(data?.reference_id);
  if (!order) return;
  const payment = { id: data.payment_id, amount: data.amount, currency: data.currency };
  switch (event) {
    case "payment_session.completed":
      if (bug("failure-is-final") && order.state === "failed") return;
      if (data.status === "COMPLETED") fulfil(order.id, payment);
      return;
    case "payment_session.expired":
      return markUnpaid(order.id, "expired");
    case "payment.failure":
      return markUnpaid(order.id, "failed");
    case "payment.capture":
      if (bug("ships-on-capture-too")) fulfil(order.id, { ...payment, amount: data.request_amount }, payment.id);
  }
}
