import { createHash, timingSafeEqual } from "node:crypto";
import { Xendit } from "xendit-node";
import { jsonIn, orders, required, serve } from "../common/serve.js";

const PRICE = 150_000;

const digestOf = (text) => createHash("sha256").update(text).digest();
const token = digestOf(required("XENDIT_CALLBACK_TOKEN"));
const { Invoice } = new Xendit({ secretKey: required("XENDIT_SECRET_KEY") });

await serve({
  async checkout(returnUrlOf) {
    const id = orders.add(PRICE, "IDR");
    const invoice = await Invoice.createInvoice({
      data: { externalId: id, amount: PRICE, description: "Coffee", successRedirectUrl: returnUrlOf(id) },
    });
    return invoice.invoiceUrl;
  },

  webhook({ body, headers }) {
    if (!timingSafeEqual(digestOf(headers["x-callback-token"] ?? ""), token)) return 401;
    const invoice = jsonIn(body);
    if (!invoice) return 400;
    if (invoice.status === "PAID" || invoice.status === "SETTLED")
      orders.fulfil(invoice.external_id, invoice.paid_amount, invoice.currency);
    return 200;
  },
});
