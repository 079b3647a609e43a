import { createHash, timingSafeEqual } from "node:crypto";
import { Xendit } from "xendit-node";
import { jsonIn, orders, required, serve } from "../common/serve.js";

const PRICE = 150_000;

const digestOf = (text) => createHash("sha256").update(text).digest();
const token = digestOf(required("XENDIT_CALLBACK_TOKEN"));
const { Invoice } = new Xendit({ secretKey: required("XENDIT_SECRET_KEY") });

/** A refund names only its invoice. A partial one leaves the order as it is. */
async function noteRefund({ invoice_id, amount }) {
  const { externalId } = await Invoice.getInvoiceById({ invoiceId: invoice_id });
  if (orders.find(externalId)?.amount === amount) orders.end(externalId, "refunded");
}

await serve({
  async checkout(returnUrlOf) {
    const id = orders.add(PRICE, "IDR");
    const back = { successRedirectUrl: returnUrlOf(id), failureRedirectUrl: returnUrlOf(id) };
    const invoice = await Invoice.createInvoice({
      data: { externalId: id, amount: PRICE, description: "Coffee", ...back },
    });
    return invoice.invoiceUrl;
  },

  // In Xendit's dashboard, give this URL for both invoices and refunds.
  async webhook({ body, headers }) {
    if (!timingSafeEqual(digestOf(headers["x-callback-token"] ?? ""), token)) return 401;
    const invoice = jsonIn(body);
    if (!invoice) return 400;
    if (invoice.status === "PAID" || invoice.status === "SETTLED")
      orders.fulfil(invoice.external_id, invoice.paid_amount, invoice.currency);
    if (invoice.status === "EXPIRED") orders.lapse(invoice.external_id, "expired");
    if (invoice.event === "refund.succeeded" && invoice.data?.invoice_id) await noteRefund(invoice.data);
    return 200;
  },
});
