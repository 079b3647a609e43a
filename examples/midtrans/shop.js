import { createHash, timingSafeEqual } from "node:crypto";
import midtrans from "midtrans-client";
import { jsonIn, orders, required, serve } from "../common/serve.js";

const PRICE = 150_000;
// A partial_refund leaves the order as it is.
const REVERSALS = new Map([
  ["refund", "refunded"],
  ["chargeback", "charged back"],
]);

const LAPSES = new Map([
  ["expire", "expired"],
  ["deny", "failed"],
  ["cancel", "failed"],
]);

const serverKey = required("MIDTRANS_SERVER_KEY");
const snap = new midtrans.Snap({ isProduction: false, serverKey });

function isAuthentic({ order_id, status_code, gross_amount, signature_key }) {
  const expected = Buffer.from(
    createHash("sha512").update(`${order_id}${status_code}${gross_amount}${serverKey}`).digest("hex"),
  );
  const given = Buffer.from(typeof signature_key === "string" ? signature_key : "");
  return given.length === expected.length && timingSafeEqual(given, expected);
}

await serve({
  checkout(returnUrlOf) {
    const id = orders.add(PRICE, "IDR");
    return snap.createTransactionRedirectUrl({
      transaction_details: { order_id: id, gross_amount: PRICE },
      item_details: [{ name: "Coffee", price: PRICE, quantity: 1 }],
      callbacks: { finish: returnUrlOf(id) },
    });
  },

  webhook({ body }) {
    const notification = jsonIn(body) ?? {};
    if (!isAuthentic(notification)) return 403;
    const { order_id, gross_amount, currency, status_code, transaction_status, fraud_status = "accept" } = notification;
    // The signature covers status_code, and not transaction_status.
    const isPaid =
      status_code === "200" && ["settlement", "capture"].includes(transaction_status) && fraud_status === "accept";
    if (isPaid) orders.fulfil(order_id, gross_amount, currency);
    if (status_code === "200" && REVERSALS.has(transaction_status))
      orders.end(order_id, REVERSALS.get(transaction_status));
    if (status_code === "202" && LAPSES.has(transaction_status)) orders.lapse(order_id, LAPSES.get(transaction_status));
    return 200;
  },
});
