import type Stripe from "stripe";
import { decimal } from "../../amounts.ts";
import { stemOf } from "../../details.ts";
import { listOf } from "../../objects.ts";
import type { Reader } from "../reader.ts";
import { type Charge, type Invoice, type InvoiceItem, type Line, testClockOf } from "../records.ts";
import { sumOf, totalsOf } from "../totals.ts";
import { common } from "./catalog.ts";

/** More are fetched by the page. */
const LINES_SHOWN = 10;

export const intentIdOf = ({ payment }: Invoice) => payment && `pi_${stemOf(payment)}`;

function pricingOf(books: Reader, { price: id, proration }: Charge) {
  const price = id === null ? null : books.linked("price", id);
  return (
    price && {
      price_details: { price: price.id, product: price.product },
      type: "price_details" as const,
      unit_amount_decimal: proration ? null : decimal(price.unit_amount),
    }
  );
}

export function lineView(books: Reader, invoice: Invoice, line: Line) {
  const { invoice_item, subscription, subscription_item, proration } = line;
  const details = { proration, proration_details: { credited_items: null }, subscription };
  return {
    id: line.id,
    object: "line_item",
    amount: line.amount,
    currency: invoice.currency,
    description: line.description,
    discount_amounts: line.discount_amounts,
    discountable: line.discountable,
    discounts: [],
    invoice: invoice.id,
    livemode: books.mode === "live",
    metadata: line.metadata,
    parent: {
      invoice_item_details: subscription_item || !invoice_item ? null : { invoice_item, ...details },
      subscription_item_details: subscription_item ? { invoice_item, ...details, subscription_item } : null,
      type: subscription_item ? "subscription_item_details" : "invoice_item_details",
    },
    period: line.period,
    pretax_credit_amounts: [],
    pricing: pricingOf(books, line),
    quantity: line.quantity,
    quantity_decimal: decimal(line.quantity),
    // The SDK's type still has it, but basil moved it to `parent`.
    subscription: null,
    subtotal: line.amount,
    taxes: [],
  } satisfies Stripe.InvoiceLineItem;
}

export function invoiceView(books: Reader, invoice: Invoice) {
  const { id, status, lines, subscription, status_transitions, subscriptionMetadata: metadata } = invoice;
  const { subtotal, total, due, paid, balance } = totalsOf(invoice);
  const isDraft = status === "draft";
  const taken = lines.flatMap((line) => line.discount_amounts);
  const shown = lines.slice(0, LINES_SHOWN).map((line) => lineView(books, invoice, line));
  return {
    id,
    object: "invoice",
    account_country: "US",
    account_name: null,
    account_tax_ids: null,
    amount_due: due,
    amount_overpaid: 0,
    amount_paid: paid,
    amount_remaining: due - paid,
    amount_shipping: 0,
    application: null,
    attempt_count: invoice.attempt_count,
    attempted: invoice.attempt_count > 0 || status === "paid",
    auto_advance: invoice.auto_advance,
    automatic_tax: { disabled_reason: null, enabled: false, liability: null, provider: null, status: null },
    automatically_finalizes_at: isDraft ? invoice.finalizesAt : null,
    billing_reason: invoice.billing_reason,
    collection_method: "charge_automatically",
    currency: invoice.currency,
    custom_fields: null,
    customer: invoice.customer,
    customer_account: null,
    customer_address: null,
    customer_email: invoice.customer_email,
    customer_name: invoice.customer_name,
    customer_phone: null,
    customer_shipping: null,
    customer_tax_exempt: "none",
    default_payment_method: invoice.default_payment_method,
    default_source: null,
    default_tax_rates: [],
    description: invoice.description,
    discounts: invoice.discounts,
    due_date: null,
    effective_at: status_transitions.finalized_at,
    ending_balance: isDraft ? null : balance,
    footer: null,
    from_invoice: null,
    hosted_invoice_url: isDraft ? null : `${books.state.baseUrl()}/invoice/${id}`,
    invoice_pdf: null,
    issuer: { type: "self" },
    last_finalization_error: null,
    latest_revision: null,
    lines: listOf(shown, `/v1/invoices/${id}/lines`, lines.length > LINES_SHOWN),
    next_payment_attempt: isDraft ? invoice.finalizesAt : invoice.next_payment_attempt,
    number: invoice.number,
    on_behalf_of: null,
    parent: subscription
      ? { quote_details: null, subscription_details: { metadata, subscription }, type: "subscription_details" }
      : null,
    payment_settings: { default_mandate: null, payment_method_options: null, payment_method_types: null },
    period_end: invoice.period.end,
    period_start: invoice.period.start,
    post_payment_credit_notes_amount: 0,
    pre_payment_credit_notes_amount: 0,
    receipt_number: null,
    rendering: null,
    shipping_cost: null,
    shipping_details: null,
    starting_balance: invoice.starting_balance,
    statement_descriptor: null,
    status,
    status_transitions: { ...status_transitions },
    subtotal,
    subtotal_excluding_tax: subtotal,
    test_clock: testClockOf(invoice),
    total,
    total_discount_amounts: invoice.discounts.map((discount) => ({
      amount: sumOf(taken.filter((each) => each.discount === discount)),
      discount,
    })),
    total_excluding_tax: total,
    total_pretax_credit_amounts: [],
    total_taxes: [],
    webhooks_delivered_at: invoice.webhooks_delivered_at,
    ...common(books, invoice),
  } satisfies Stripe.Invoice;
}

export function invoiceItemView(books: Reader, item: InvoiceItem) {
  const { subscription, subscription_item } = item;
  return {
    id: item.id,
    object: "invoiceitem",
    amount: item.amount,
    currency: item.currency,
    customer: item.customer,
    customer_account: null,
    date: item.created,
    description: item.description,
    discountable: item.discountable,
    discounts: [],
    invoice: item.invoice,
    livemode: books.mode === "live",
    metadata: { ...item.metadata },
    parent: subscription
      ? {
          subscription_details: { subscription, ...(subscription_item && { subscription_item }) },
          type: "subscription_details",
        }
      : null,
    period: item.period,
    pricing: pricingOf(books, item),
    proration: item.proration,
    quantity: item.quantity,
    quantity_decimal: decimal(item.quantity),
    tax_rates: [],
    test_clock: testClockOf(item),
  } satisfies Stripe.InvoiceItem;
}

/** An invoice has one, unless there is nothing to pay. It shares the stem of the invoice's id. */
export function invoicePaymentsOf({ mode }: Reader, invoice: Invoice) {
  const [payment_intent, { due }] = [intentIdOf(invoice), totalsOf(invoice)];
  const { finalized_at, paid_at, voided_at } = invoice.status_transitions;
  if (!payment_intent || finalized_at === null) return [];
  const [paidAt, canceledAt] = invoice.paid_out_of_band ? [null, paid_at] : [paid_at, voided_at];
  const payment = {
    id: invoice.id.replace(/^in_/, "inpay_"),
    object: "invoice_payment",
    amount_paid: paidAt === null ? null : due,
    amount_requested: due,
    created: finalized_at,
    currency: invoice.currency,
    invoice: invoice.id,
    is_default: true,
    livemode: mode === "live",
    payment: { payment_intent, type: "payment_intent" },
    status: paidAt !== null ? "paid" : canceledAt !== null ? "canceled" : "open",
    status_transitions: { canceled_at: canceledAt, paid_at: paidAt },
  } satisfies Stripe.InvoicePayment;
  return [payment];
}
