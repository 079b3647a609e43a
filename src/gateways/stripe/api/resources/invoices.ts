import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import type { Books } from "../../billing/books.ts";
import { collect, finalize, NO_CARD, payOutOfBand, voidInvoice, writeOff } from "../../billing/life/collecting.ts";
import { savedMethod } from "../../billing/life/customers.ts";
import { redeem } from "../../billing/life/discounts.ts";
import { addInvoice, addLines, DRAFT_TIME, pendingItems } from "../../billing/life/drafting.ts";
import { first } from "../../billing/reader.ts";
import type { Invoice } from "../../billing/records.ts";
import { invoicePaymentsOf, lineView } from "../../billing/views/invoices.ts";
import { lineIn } from "../../billing/views/older.ts";
import { cardError, noSuch, notAllowed } from "../../errors.ts";
import { listing, matches, nothing, pageOf, recordsOf, retrieving, searching, within } from "../lists.ts";
import { currency, flag, id, metadata, only, orEmpty, paging, params, text } from "../params.ts";
import { paymentBehind } from "../payment-views.ts";
import { route } from "../route.ts";
import { discountShape } from "./choices.ts";
import { isListed } from "./customers.ts";
import { edit, remove } from "./editing.ts";

const shape = {
  auto_advance: flag,
  description: text,
  metadata,
  default_payment_method: orEmpty(id),
  collection_method: only("charge_automatically"),
};
const update = params(shape);
const creation = params(
  {
    ...shape,
    customer: id,
    subscription: id,
    currency,
    discounts: discountShape.discounts,
    pending_invoice_items_behavior: z.enum(["include", "exclude"]),
  },
  "customer",
);

/** With `auto_advance`, a draft is finalized in an hour, and an open invoice is tried then. */
function change(
  books: Books,
  invoice: Invoice,
  { collection_method: _, default_payment_method: method, ...given }: z.output<typeof update>,
): Invoice {
  const { status, auto_advance } = invoice;
  const advances = given.auto_advance ?? auto_advance;
  if (advances !== auto_advance && status !== "draft" && status !== "open")
    throw invalidField("auto_advance", `can't be changed on an invoice that is ${status}`);
  const next = advances ? books.now + DRAFT_TIME : null;
  return edit(books, invoice, {
    ...given,
    ...(advances !== auto_advance &&
      (status === "draft" ? { finalizesAt: next, announcement: "" } : { next_payment_attempt: next })),
    default_payment_method: method && savedMethod(books, invoice.customer, method, "default_payment_method").id,
  });
}

function create(books: Books, given: z.output<typeof creation>): Invoice {
  const {
    customer: customerId,
    subscription = null,
    currency: asked,
    discounts = [],
    pending_invoice_items_behavior,
    ...rest
  } = given;
  const customer = books.get("customer", customerId, "customer");
  const owner = subscription && books.get("subscription", subscription, "subscription");
  if (owner && owner.customer !== customer.id) throw invalidField("subscription", "is another customer's");
  const [pending] = first(books.all("invoiceitem", { lookup: customer.id }), 1);
  const currency = asked ?? (owner || pending)?.currency ?? customer.currency ?? "usd";
  const invoice = addInvoice(books, customer, {
    currency,
    subscription,
    subscriptionMetadata: owner ? { ...owner.metadata } : null,
  });
  return books.announce(invoice, () => {
    invoice.discounts = discounts.map((each, index) => redeem(books, each, invoice, `discounts.${index}`));
    if (owner || pending_invoice_items_behavior === "include")
      addLines(books, invoice, pendingItems(books, customer.id, currency, subscription));
    change(books, invoice, rest);
  });
}

const acting = (action: string, act: (books: Books, invoice: Invoice) => void) =>
  route(`POST /invoices/:id/${action}`, nothing, (books, _, call) => {
    const invoice = books.get("invoice", call.id);
    act(books, invoice);
    return invoice;
  });

const filters = {
  customer: id,
  subscription: id,
  status: z.enum(["draft", "open", "paid", "uncollectible", "void"]),
  collection_method: z.enum(["charge_automatically", "send_invoice"]),
};

const paymentFilters = params({
  ...paging,
  invoice: id,
  status: z.enum(["open", "paid", "canceled"]),
  payment: params({ type: only("payment_intent"), payment_intent: id }),
});

const invoiceOfPayment = (id: string) => id.replace(/^inpay_/, "in_");

export const invoices = [
  route("POST /invoices", creation, create),
  route("POST /invoices/:id", update, (books, given, call) => change(books, books.get("invoice", call.id), given)),
  route("DELETE /invoices/:id", nothing, (books, _, call) => {
    const invoice = books.get("invoice", call.id);
    if (invoice.status !== "draft" || invoice.billing_reason !== "manual")
      throw notAllowed("Only a draft that no subscription made can be deleted. Void this one instead.");
    for (const { invoice_item } of invoice.lines)
      if (invoice_item) books.save(books.linked("invoiceitem", invoice_item)).invoice = null;
    return remove(books, invoice);
  }),
  route("POST /invoices/:id/finalize", params({ auto_advance: flag }), (books, { auto_advance }, call) => {
    const invoice = books.get("invoice", call.id);
    books.change(invoice, () => {
      invoice.auto_advance = auto_advance ?? invoice.auto_advance;
      if (invoice.auto_advance) invoice.next_payment_attempt = books.now + DRAFT_TIME;
      finalize(books, invoice);
    });
    return invoice;
  }),
  route("POST /invoices/:id/pay", params({ payment_method: id, paid_out_of_band: flag }), (books, given, call) => {
    const invoice = books.get("invoice", call.id);
    const method = given.payment_method
      ? savedMethod(books, invoice.customer, given.payment_method, "payment_method")
      : undefined;
    const wasDraft = invoice.status === "draft";
    if (wasDraft) finalize(books, invoice);
    if (wasDraft && invoice.status === "paid") return invoice;
    const decline = given.paid_out_of_band ? void payOutOfBand(books, invoice) : collect(books, invoice, { method });
    if (decline === NO_CARD) throw notAllowed(decline.message);
    return decline ? cardError(decline) : invoice;
  }),
  acting("void", voidInvoice),
  acting("mark_uncollectible", writeOff),
  retrieving("invoice", "invoices"),
  route("GET /invoices/:id/lines", params(paging), (books, given, { id, version }) => {
    const invoice = books.get("invoice", id);
    return pageOf(within(invoice.lines), given, `/v1/invoices/${id}/lines`, (line) =>
      lineIn(books, line, lineView(books, invoice, line), version),
    );
  }),
  listing("invoice", "invoices", filters, ({ customer, subscription, status, collection_method }) => ({
    customer,
    lookup: subscription,
    fits: (each) =>
      matches(each, { status }) && isListed(each, { customer, subscription }) && collection_method !== "send_invoice",
  })),
  searching(
    "invoice",
    "invoices",
    ["created", "currency", "customer", "number", "status", "subscription", "total"],
    "subscription",
  ),

  route("GET /invoice_payments/:id", nothing, (books, _, { id }) => {
    const invoice = books.find("invoice", invoiceOfPayment(id));
    const payment = invoice && invoicePaymentsOf(books, invoice).find((each) => each.id === id);
    if (!payment) throw noSuch("invoice payment", id);
    return payment;
  }),
  route("GET /invoice_payments", paymentFilters, (books, { invoice, payment, status, ...given }) => {
    const intent = payment?.payment_intent;
    const named = invoice ?? (intent && (paymentBehind(books, intent)?.details.invoiceId ?? ""));
    function* from(after: string | undefined) {
      const one = named && after === undefined ? [books.get("invoice", named, "invoice")] : [];
      for (const each of named === undefined ? recordsOf(books, "invoice", {})(after && invoiceOfPayment(after)) : one)
        yield* invoicePaymentsOf(books, each);
    }
    const fits = (each: { status: string; payment: object }) =>
      matches(each, { status }) && matches(each.payment, { payment_intent: intent });
    return pageOf(from, given, "/v1/invoice_payments", (each) => each, fits);
  }),
];
