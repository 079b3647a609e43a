import { invalidField } from "../../../shared/errors.ts";
import { isTree, type Tree } from "../../../shared/paths.ts";
import { hasEnded } from "../../../shared/subscription.ts";
import { excerpt } from "../../../shared/text.ts";
import { first, type Reader } from "../billing/reader.ts";
import type { Kind } from "../billing/records.ts";
import { viewOf } from "../billing/views/all.ts";
import { planView } from "../billing/views/catalog.ts";
import { intentIdOf, invoicePaymentsOf } from "../billing/views/invoices.ts";
import { listOf } from "../objects.ts";
import { BASIL } from "../versions.ts";
import { lineItemViews, paymentBehind, paymentViewOf, refundViews } from "./payment-views.ts";

const DEEPEST = 4;
const INCLUDED_ROWS = 10;

/** The kind that a field's id is of. */
const KINDS: Record<string, Kind | undefined> = {
  coupon: "coupon",
  customer: "customer",
  default_payment_method: "payment_method",
  default_price: "price",
  discount: "discount",
  discounts: "discount",
  invoice: "invoice",
  invoice_item: "invoiceitem",
  latest_invoice: "invoice",
  payment_method: "payment_method",
  pending_setup_intent: "setup_intent",
  plan: "price",
  price: "price",
  product: "product",
  promotion_code: "promotion_code",
  schedule: "subscription_schedule",
  setup_intent: "setup_intent",
  subscription: "subscription",
  test_clock: "test_helpers.test_clock",
};

const PAYMENT_FIELDS = ["payment_intent", "charge", "latest_charge"];

/** Stripe has these, or had them in another version. Asking for one is reported. */
const UNFILLED = `
  applies_to balance_transaction breakdown cash_balance charge configuration confirmation_secret currency_options discount
  discounts invoice invoice_credit_balance payment_intent payments price shipping_rate sources subscription tax tax_ids taxes
  tiers transfer`.split(/\s+/);

export const deletedView = ({ id, kind }: { id: string; kind: string }) => ({ id, object: kind, deleted: true });

/** Follows the paths of `expand`. `ignored` has those that lead to something which isn't simulated. */
export function expand(books: Reader, version: string, view: Tree, paths: string[]): { view: Tree; ignored: string[] } {
  const ignored = new Set<string>();

  /** What is only there when it is asked for. */
  function included({ object, id }: Tree, key: string): unknown {
    const name = `${object}.${key}`;
    const invoice = object === "invoice" && version >= BASIL ? books.find("invoice", String(id)) : undefined;
    const payment = object === "checkout.session" || object === "charge" ? paymentBehind(books, String(id)) : undefined;
    if (invoice && key === "payments") return listOf(invoicePaymentsOf(books, invoice), "/v1/invoice_payments");
    if (invoice && key === "confirmation_secret")
      return invoice.payment && { client_secret: `${intentIdOf(invoice)}_secret_simulated`, type: "payment_intent" };
    if (payment && name === "checkout.session.line_items")
      return listOf(lineItemViews(books, payment, version), `/v1/checkout/sessions/${id}/line_items`);
    if (payment && name === "charge.refunds") return listOf(refundViews(payment, version), `/v1/charges/${id}/refunds`);
    if (name !== "customer.subscriptions") return undefined;
    const all = first(books.all("subscription", { customer: String(id) }), INCLUDED_ROWS, (each) => !hasEnded(each));
    return listOf(
      all.map((each) => viewOf(books, each, version)),
      `/v1/customers/${id}/subscriptions`,
    );
  }

  function behind(key: string, id: string): Tree | undefined {
    if (PAYMENT_FIELDS.includes(key)) return paymentViewOf(books, id, version);
    const kind = Object.hasOwn(KINDS, key) ? KINDS[key] : undefined;
    const record = kind && books.find(kind, id);
    if (record?.kind === "price" && key === "plan") return planView(books, record);
    return record && (record.deleted && kind !== "coupon" ? deletedView(record) : viewOf(books, record, version));
  }

  function along(value: unknown, [key, ...rest]: string[], path: string): unknown {
    if (key === undefined || !isTree(value) || value.deleted) return value;
    if (Array.isArray(value)) return value.map((each) => along(each, [key, ...rest], path));
    const inner = Object.hasOwn(value, key) ? value[key] : included(value, key);
    const resolve = (each: unknown) => {
      const isMissing = key === "balance_transaction" || (key === "payment_method" && value.status === "succeeded");
      if (isTree(each) || (each === null && !isMissing)) return each;
      const found = typeof each === "string" ? behind(key, each) : undefined;
      if (!found && !UNFILLED.includes(key) && !((each || isMissing) && Object.hasOwn(KINDS, key)))
        throw invalidField("expand", `This property cannot be expanded (${excerpt(key)}).`);
      if (!found) ignored.add(`expand=${excerpt(path)}`);
      return found ?? each;
    };
    return { ...value, [key]: along(Array.isArray(inner) ? inner.map(resolve) : resolve(inner), rest, path) };
  }

  const tooDeep = paths.find((path) => path.split(".").length > DEEPEST);
  if (tooDeep)
    throw invalidField(
      "expand",
      `can't go more than ${DEEPEST} levels deep, as ${excerpt(tooDeep)} does`,
      "property_expansion_max_depth",
    );
  return {
    view: paths.reduce((whole, path) => along(whole, path.split("."), path) as Tree, view),
    ignored: [...ignored],
  };
}
