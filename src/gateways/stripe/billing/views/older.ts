// What is different in the shapes before basil and clover. A test holds these to the types of an SDK from before basil.

import { isTree, omit, type Tree } from "../../../../shared/paths.ts";
import { stemOf } from "../../details.ts";
import { BASIL, CLOVER } from "../../versions.ts";
import type { Reader } from "../reader.ts";
import type { AnyRecord, Charge, Invoice, InvoiceItem, Line, Subscription } from "../records.ts";
import { afterDiscounts } from "../totals.ts";
import { couponView, discountView, planView, priceView } from "./catalog.ts";
import { intentIdOf } from "./invoices.ts";

/** By kind, the fields that came with basil or after it. */
const NEWER: Record<string, string> = {
  product: "tax_details",
  promotion_code: "customer_account",
  discount: "customer_account",
  payment_method: "customer_account billing_details.tax_id",
  setup_intent: "allowed_payment_method_types excluded_payment_method_types",
  "billing_portal.session": "customer_account flow.customer_update flow.subscription_pause",
  subscription: `billing_mode billing_schedules customer_account managed_payments cancellation_details.feedback_option
    invoice_settings.custom_fields invoice_settings.description invoice_settings.footer
    trial_settings.end_behavior.billing_cycle_anchor`,
  subscription_item: "current_period_end current_period_start current_trial",
  subscription_schedule: `billing_mode customer_account pause_schedules default_settings.invoice_settings.custom_fields
    default_settings.invoice_settings.description default_settings.invoice_settings.footer`,
  invoice: "amount_overpaid customer_account parent total_taxes automatic_tax.provider",
  line_item: "parent pricing quantity_decimal subtotal taxes",
  invoiceitem: "customer_account parent pricing quantity_decimal",
};

/** A plan, and a price that recurs, had one more field. */
function withoutNewer(view: Tree): Tree {
  const older = omit(view, NEWER[String(view.object)]?.split(/\s+/) ?? []);
  if (view.object === "plan") older.aggregate_usage = null;
  if (isTree(view.recurring)) older.recurring = { aggregate_usage: null, ...view.recurring };
  for (const key of ["plan", "price"]) if (isTree(view[key])) older[key] = withoutNewer(view[key]);
  return older;
}

const withEach = (list: unknown, older: (view: Tree, index: number) => Tree) => {
  const { data, ...rest } = list as { data: Tree[] };
  return { ...rest, data: data.map(older) };
};

function firstDiscount(books: Reader, [id]: string[], version: string): Tree | null {
  const discount = id === undefined ? null : books.linked("discount", id);
  return discount && inVersion(books, discount, discountView(books, discount), version);
}

function pricesOf(books: Reader, charge: Charge) {
  const price = charge.price === null ? null : books.linked("price", charge.price);
  return withoutNewer({
    plan: price?.recurring ? planView(books, price) : null,
    price: price && priceView(books, price),
  });
}

export const itemIn = (view: Tree, version: string) => (version < BASIL ? withoutNewer(view) : view);

export function lineIn(books: Reader, line: Line, view: Tree, version: string): Tree {
  if (version >= BASIL) return omit(view, ["subscription"]);
  const { amount, invoice_item, subscription, subscription_item, proration, quantity } = line;
  return {
    ...withoutNewer(view),
    ...pricesOf(books, line),
    amount_excluding_tax: afterDiscounts(line),
    ...(invoice_item && { invoice_item }),
    proration,
    proration_details: { credited_items: null },
    subscription,
    ...(subscription_item && { subscription_item }),
    tax_amounts: [],
    tax_rates: [],
    type: invoice_item ? "invoiceitem" : "subscription",
    unit_amount_excluding_tax: String(Math.round(amount / (quantity || 1))),
  };
}

const subscriptionBefore = (books: Reader, { period, discounts }: Subscription, view: Tree, version: string) => ({
  current_period_end: period.end,
  current_period_start: period.start,
  discount: firstDiscount(books, discounts, version),
  items: withEach(view.items, withoutNewer),
});

function invoiceBefore(books: Reader, invoice: Invoice, version: string) {
  const { payment, status, paid_out_of_band, subscription, subscriptionMetadata: metadata } = invoice;
  return {
    application_fee_amount: null,
    charge: payment && status === "paid" && !paid_out_of_band ? `ch_${stemOf(payment)}` : null,
    discount: firstDiscount(books, invoice.discounts, version),
    paid: status === "paid",
    paid_out_of_band,
    payment_intent: status === "draft" ? null : intentIdOf(invoice),
    quote: null,
    subscription,
    subscription_details: { metadata },
    tax: null,
    total_tax_amounts: [],
    transfer_data: null,
  };
}

function invoiceItemBefore(books: Reader, item: InvoiceItem) {
  const { subscription, subscription_item, amount, quantity } = item;
  const unit_amount = Math.round(amount / (quantity || 1));
  const amounts = { unit_amount, unit_amount_decimal: String(unit_amount) };
  return { ...pricesOf(books, item), ...amounts, subscription, ...(subscription_item && { subscription_item }) };
}

function beforeBasil(books: Reader, record: AnyRecord, view: Tree, version: string): Tree {
  if (record.kind === "subscription") return subscriptionBefore(books, record, view, version);
  if (record.kind === "invoice") return invoiceBefore(books, record, version);
  if (record.kind === "invoiceitem") return invoiceItemBefore(books, record);
  if (record.kind === "setup_intent") return { flow_directions: null };
  if (record.kind !== "subscription_schedule") return {};
  return { phases: (view.phases as Tree[]).map((phase) => ({ ...phase, coupon: null })) };
}

/** The newest view of a record, as a version has it. */
export function inVersion(books: Reader, record: AnyRecord, newest: Tree, version: string): Tree {
  let view = newest;
  if (record.kind === "invoice")
    view.lines = withEach(view.lines, (line, index) => lineIn(books, record.lines[index] as Line, line, version));
  if (version < CLOVER && (record.kind === "discount" || record.kind === "promotion_code"))
    view = { ...omit(view, ["source", "promotion"]), coupon: couponView(books, books.linked("coupon", record.coupon)) };
  return version < BASIL ? { ...withoutNewer(view), ...beforeBasil(books, record, view, version) } : view;
}
