// Invoices through the SDK. The callback is the invoice itself, flat and in snake_case.
import { setTimeout as sleep } from "node:timers/promises";
import { Xendit } from "xendit-node";
import { verifiedCallback } from "../clients/xendit.js";
import { API_TIMEOUT_MS, bug, GATEWAY_KEY, GATEWAY_URL } from "../config.js";
import { findOrder, fulfil, markUnpaid, overwriteState } from "../orders.js";

export { PRICE } from "../clients/xendit.js";

const { Invoice } = new Xendit({ secretKey: GATEWAY_KEY, xenditURL: GATEWAY_URL });

export function startPayment(order) {
  const data = { externalId: order.id, amount: order.amount, currency: order.currency, description: "Coffee" };
  // The SDK takes neither a timeout nor a signal.
  const timeout = sleep(API_TIMEOUT_MS).then(() => Promise.reject(new Error("Xendit did not answer in time")));
  return Promise.race([Invoice.createInvoice({ data }), timeout]);
}

export function handleWebhook(rawBody, headers) {
  const invoice = verifiedCallback(rawBody, headers);
  const order = findOrder(invoice.external_id);
  // The dashboard's test is a paid invoice, with the real token, for an order that doesn't exist.
  if (!order && bug("fails-dashboard-test")) throw new Error("order not found");
  if (!order) return;
  if (invoice.status === "PAID" || invoice.status === "SETTLED" || bug("ships-on-any-callback")) {
    const amount = bug("ignores-amount") ? order.amount : (invoice.paid_amount ?? invoice.amount);
    return fulfil(order.id, { id: invoice.id, amount, currency: invoice.currency });
  }
  if (invoice.status !== "EXPIRED") return;
  if (bug("expiry-overwrites-paid")) return overwriteState(order.id, "expired");
  markUnpaid(order.id, "expired");
}
