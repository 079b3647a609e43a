// Snap, with notifications verified by signature_key and no call to the status API.
import { createHash, timingSafeEqual } from "node:crypto";
import { applyTransaction, connect, transactionDetails } from "../clients/midtrans.js";
import { bug, SECRET } from "../config.js";
import { parseObject, Refusal, sameSecret } from "../untrusted.js";

export { PRICE } from "../clients/midtrans.js";

const snap = connect("Snap");

export function startPayment(order) {
  return snap.createTransaction({ transaction_details: transactionDetails(order) });
}

export function handleWebhook(rawBody) {
  const notification = parseObject(rawBody);
  if (!isSigned(notification)) throw new Refusal(403, "wrong signature_key");
  applyTransaction(notification);
}

function isSigned({ order_id, status_code, gross_amount, signature_key }) {
  if (![order_id, status_code, gross_amount].every((field) => typeof field === "string")) return false;
  const amount = bug("hashes-plain-amount") ? Number(gross_amount) : gross_amount;
  const expected = createHash("sha512").update(`${order_id}${status_code}${amount}${SECRET}`).digest("hex");
  if (bug("compares-unequal-lengths")) return timingSafeEqual(Buffer.from(signature_key), Buffer.from(expected));
  return sameSecret(signature_key, expected);
}
