// Core API. A notification is only a hint: the SDK asks the status API, and the shop acts on that reply alone.
import { applyTransaction, connect, transactionDetails } from "../clients/midtrans.js";
import { bug } from "../config.js";
import { parseObject, Refusal } from "../untrusted.js";

export { PRICE } from "../clients/midtrans.js";

const core = connect("CoreApi");

export function startPayment(order) {
  return core.charge({
    payment_type: "bank_transfer",
    bank_transfer: { bank: "bca" },
    transaction_details: transactionDetails(order),
  });
}

export async function handleWebhook(rawBody) {
  const notification = parseObject(rawBody);
  // The SDK puts the id in a URL without encoding it.
  const id = notification.transaction_id;
  if (typeof id !== "string" || !/^[\w-]{1,100}$/.test(id)) throw new Refusal(400, "malformed transaction_id");
  let transaction;
  try {
    transaction = await core.transaction.notification(notification);
  } catch (error) {
    // A forgery or the dashboard's test: a retry would change nothing. The code is a string or a number.
    if (Number(error.httpStatusCode) === 404) return;
    throw error;
  }
  if (bug("status-from-body")) transaction = notification;
  if (bug("order-from-body")) transaction.order_id = notification.order_id;
  applyTransaction(transaction);
}
