import type * as z from "zod";
import { HookladderError, invalidField } from "../../../../shared/errors.ts";
import { isTree, type Tree } from "../../../../shared/paths.ts";
import { hasEnded } from "../../../../shared/subscription.ts";
import type { Books } from "../../billing/books.ts";
import { cancelNow } from "../../billing/life/changing.ts";
import { addCustomer } from "../../billing/life/customers.ts";
import { nextInvoice, upcomingView } from "../../billing/life/renewing.ts";
import { startSubscription } from "../../billing/life/starting.ts";
import { first } from "../../billing/reader.ts";
import type { Invoice } from "../../billing/records.ts";
import { BASIL } from "../../versions.ts";
import { currency, flag, id, only, params, readParams } from "../params.ts";
import { type Call, longRoute } from "../route.ts";
import { billingMode, chosenDiscounts, chosenItems, discountShape } from "./choices.ts";
import { applyChange, changeShape } from "./subscriptions.ts";

const request = params({
  ...discountShape,
  customer: id,
  subscription: id,
  currency,
  preview_mode: only("next"),
  subscription_details: params({ ...changeShape, cancel_now: flag, billing_mode: billingMode }),
});

/** The invoice that the change would make at once, and otherwise the next one. `books` is a preview. */
function invoiceFor(books: Books, given: z.output<typeof request>): Invoice | undefined {
  const { cancel_now, ...details } = given.subscription_details ?? {};
  const customer = given.customer === undefined ? undefined : books.get("customer", given.customer, "customer");
  const discounts = chosenDiscounts(given);
  if (!given.subscription && details.items) {
    const plan = { items: chosenItems(books, details.items, "subscription_details.items"), discounts };
    const trial_end = details.trial_end === "now" ? undefined : details.trial_end;
    const started = startSubscription(books, customer ?? addCustomer(books, {}), { ...plan, trial_end }, () => {});
    return books.linked("invoice", started.latest_invoice ?? "");
  }
  if (!given.subscription && !customer) throw invalidField("subscription", "is required, or else customer");
  const id =
    given.subscription ??
    first(books.all("subscription", { customer: customer?.id }), 1, (each) => !hasEnded(each))[0]?.id;
  const subscription = id === undefined ? undefined : books.get("subscription", id, "subscription");
  if (!subscription || hasEnded(subscription)) return undefined;
  const last = subscription.latest_invoice;
  applyChange(books, subscription, { ...details, discounts });
  if (cancel_now) cancelNow(books, subscription, { credits: details.proration_behavior !== "none", invoices: true });
  const { latest_invoice } = subscription;
  return latest_invoice && latest_invoice !== last
    ? books.linked("invoice", latest_invoice)
    : nextInvoice(books, subscription.id);
}

function preview(call: Call<unknown>, given: z.output<typeof request>) {
  const books = call.read().preview();
  const invoice = invoiceFor(books, given);
  if (!invoice)
    throw new HookladderError(404, "invoice_upcoming_none", "There is no upcoming invoice for this customer.");
  return call.show(books, upcomingView(books, invoice, call.version));
}

/** The older call has `subscription_items` for `subscription_details[items]`, and so on. */
function nested({ subscription_details, ...given }: Tree): Tree {
  const [details, rest]: [Tree, Tree] = [isTree(subscription_details) ? subscription_details : {}, {}];
  for (const [key, value] of Object.entries(given)) {
    if (key.startsWith("subscription_")) details[key.slice("subscription_".length)] = value;
    else rest[key] = value;
  }
  return { ...rest, subscription_details: details };
}

export const previews = [
  longRoute("POST /invoices/create_preview", request, (call) => preview(call, call.params)),
  longRoute("GET /invoices/upcoming", undefined, (call) => {
    if (call.version >= BASIL)
      throw new HookladderError(
        404,
        "not_allowed",
        "Stripe removed this call in 2025-03-31.basil. Use POST /v1/invoices/create_preview.",
      );
    call.ignored.length = 0;
    return preview(call, readParams(request, nested(call.params)));
  }),
];
