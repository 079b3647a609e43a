import midtrans from "midtrans-client";
import ApiConfig from "midtrans-client/lib/apiConfig.js";
import { API_TIMEOUT_MS, bug, GATEWAY_KEY, GATEWAY_URL } from "../config.js";
import { findOrder, fulfil, markUnpaid, overwriteState } from "../orders.js";

// The SDK has no option for its hosts: it reads these statics at each call.
for (const mode of ["SANDBOX", "PRODUCTION"]) {
  ApiConfig[`CORE_${mode}_BASE_URL`] = GATEWAY_URL;
  ApiConfig[`SNAP_${mode}_BASE_URL`] = `${GATEWAY_URL}/snap/v1`;
  ApiConfig[`IRIS_${mode}_BASE_URL`] = `${GATEWAY_URL}/iris/api/v1`;
}

export function connect(product) {
  const client = new midtrans[product]({ isProduction: false, serverKey: GATEWAY_KEY });
  // Left alone, axios waits for ever and sends even loopback calls to a proxy named in the environment.
  Object.assign(client.httpClient.http_client.defaults, { timeout: API_TIMEOUT_MS, proxy: false });
  return client;
}

export const PRICE = { amount: 150_000, currency: "IDR" };

export const transactionDetails = (order) => ({ order_id: order.id, gross_amount: order.amount });

const UNPAID_STATES = new Map([
  ["pending", "pending"],
  ["deny", "failed"],
  ["failure", "failed"],
  ["cancel", "cancelled"],
  ["expire", "expired"],
]);
const REVERSALS = ["deny", "cancel", "refund", "chargeback"];

function isPaid({ transaction_status, status_code, fraud_status }) {
  if (transaction_status === "pending" && bug("pending-ships")) return true;
  if (transaction_status !== "settlement" && transaction_status !== "capture") return false;
  // The hash covers status_code but not transaction_status.
  if (status_code !== "200" && !bug("ignores-status-code")) return false;
  // Some methods have no fraud screening, and leave the field out.
  return fraud_status === "accept" || (fraud_status === undefined && !bug("requires-fraud-status"));
}

/** Acts on a verified notification or a reply of the status API, which have the same fields. */
export function applyTransaction(transaction) {
  const { transaction_id: id, transaction_status: status } = transaction;
  const order = findOrder(transaction.order_id);
  if (!order) return;
  if (isPaid(transaction)) {
    if (bug("deny-is-final") && order.state === "failed") return;
    const payment = { id, amount: Number(transaction.gross_amount), currency: transaction.currency ?? "IDR" };
    return fulfil(order.id, payment, bug("ships-on-capture-and-settlement") ? `${id} ${status}` : order.id);
  }
  // An order can have several attempts, and only the one that paid can take the money back.
  if (REVERSALS.includes(status) && order.payment_id && order.payment_id === id) {
    return overwriteState(order.id, "reversed");
  }
  if (bug("late-pending-reopens") && status === "pending") return overwriteState(order.id, "pending");
  if (UNPAID_STATES.has(status)) markUnpaid(order.id, UNPAID_STATES.get(status));
}
