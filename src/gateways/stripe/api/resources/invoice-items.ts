import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import type { Books } from "../../billing/books.ts";
import { discountLines } from "../../billing/life/discounts.ts";
import { addLines, addPendingItem, costOf, nameOf } from "../../billing/life/drafting.ts";
import type { Invoice, InvoiceItem } from "../../billing/records.ts";
import { notAllowed } from "../../errors.ts";
import { listing, nothing, retrieving } from "../lists.ts";
import { currency, flag, id, merged, metadata, params, text, time, whole } from "../params.ts";
import { route } from "../route.ts";
import { chosenItems, itemShape } from "./choices.ts";
import { remove } from "./editing.ts";

const signedMoney = whole(z.int().min(-99_999_999).max(99_999_999));

const creation = params(
  {
    ...itemShape,
    pricing: params({ price: id }),
    customer: id,
    amount: signedMoney,
    unit_amount: signedMoney,
    unit_amount_decimal: signedMoney,
    currency,
    description: text,
    discountable: flag,
    invoice: id,
    subscription: id,
    period: params({ start: time, end: time }, "start", "end"),
    metadata,
  },
  "customer",
);

function draftNamed(books: Books, id: string): Invoice {
  const invoice = books.get("invoice", id, "invoice");
  if (invoice.status !== "draft")
    throw notAllowed(`The invoice ${id} is no longer a draft, so its lines can't change.`);
  return invoice;
}

function pricedBy(
  books: Books,
  {
    pricing,
    price = pricing?.price,
    price_data,
    quantity,
    amount,
    unit_amount_decimal,
    unit_amount = unit_amount_decimal,
  }: z.output<typeof creation>,
) {
  if (amount !== undefined) return { amount };
  if (unit_amount !== undefined) return { amount: unit_amount * (quantity ?? 1), quantity: quantity ?? 1 };
  if (!price && !price_data) throw invalidField("amount", "is required, or else a price");
  const items = chosenItems(books, [{ price, price_data, quantity }]);
  const { id, currency, recurring } = books.linked("price", items[0]?.price ?? "");
  if (recurring) throw invalidField("price", "must be for one time");
  return { amount: costOf(books, items), price: id, quantity: quantity ?? 1, currency, description: nameOf(books, id) };
}

function create(books: Books, given: z.output<typeof creation>): InvoiceItem {
  const { description, discountable, period, subscription } = given;
  const customer = books.get("customer", given.customer, "customer");
  const invoice = given.invoice === undefined ? undefined : draftNamed(books, given.invoice);
  if (subscription) books.get("subscription", subscription, "subscription");
  const item = addPendingItem(books, {
    customer: customer.id,
    currency: given.currency ?? invoice?.currency ?? customer.currency ?? "usd",
    metadata: merged({}, given.metadata),
    ...pricedBy(books, given),
    ...Object.fromEntries(
      Object.entries({ description, discountable, period, subscription }).filter(([, value]) => value !== undefined),
    ),
  });
  if (invoice && (invoice.customer !== customer.id || invoice.currency !== item.currency))
    throw invalidField("invoice", "is another customer's, or in another currency");
  return books.announce(item, () => invoice && books.change(invoice, () => addLines(books, invoice, [item])));
}

export const invoiceItems = [
  route("POST /invoiceitems", creation, create),
  route("DELETE /invoiceitems/:id", nothing, (books, _, call) => {
    const item = books.get("invoiceitem", call.id);
    const invoice = item.invoice && draftNamed(books, item.invoice);
    if (invoice)
      books.change(invoice, () => {
        invoice.lines = invoice.lines.filter((line) => line.invoice_item !== item.id);
        discountLines(books, invoice.lines, invoice.discounts);
      });
    return remove(books, item);
  }),
  retrieving("invoiceitem", "invoiceitems"),
  listing(
    "invoiceitem",
    "invoiceitems",
    { customer: id, invoice: id, pending: flag },
    ({ customer, invoice, pending }) => ({
      customer,
      lookup: invoice,
      fits: (item) => pending === undefined || pending === (item.invoice === null),
    }),
  ),
];
