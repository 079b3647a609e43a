// What the portal's buttons do.

import { badInput } from "../../../../shared/errors.ts";
import type { CheckoutForm } from "../../../checkout.ts";
import { notAllowed } from "../../errors.ts";
import type { Books } from "../books.ts";
import { act, recurringPrices } from "../controls.ts";
import { changePlan } from "../life/changing.ts";
import { addMethod, attach, replaceMethod, typedCard } from "../life/customers.ts";
import type { Reader } from "../reader.ts";
import type { PortalFlow, PortalSession, Subscription } from "../records.ts";

/** The button that completes each flow. */
export const FLOW_ACTIONS: Record<PortalFlow["type"], string> = {
  payment_method_update: "card",
  subscription_cancel: "cancel",
  subscription_update: "change",
  subscription_update_confirm: "confirm",
};

/** Every recurring price that is on sale in its currency. Stripe's portal offers those that its settings list. */
export const plansFor = (books: Reader, { currency, items: [item] }: Subscription) => [
  books.linked("price", item?.price ?? ""),
  ...recurringPrices(books).filter((price) => price.currency === currency && price.id !== item?.price),
];

export function confirmFlow(books: Books, { subscription = "", items, discounts }: PortalFlow): Subscription {
  const { proration_behavior } = books.options.portal;
  const changed = books.get("subscription", subscription);
  changePlan(books, changed, { items, discounts, proration_behavior, payment_behavior: "error_if_incomplete" });
  return changed;
}

function press(books: Books, { customer, flow }: PortalSession, { action, ...form }: CheckoutForm): void {
  if (action === "card") {
    const method = attach(books, addMethod(books, typedCard(form.card ?? "")), customer);
    replaceMethod(books, books.get("customer", customer), method.id);
    return;
  }
  const subscription = books.get("subscription", form.subscription ?? "");
  if (subscription.customer !== customer) throw notAllowed("That subscription is another customer's.");
  const quantity = Number(form.quantity);
  if (action === "cancel")
    act(books, subscription, {
      kind: "cancel",
      at: books.options.portal.cancel === "immediately" ? "now" : "period_end",
    });
  else if (action === "resume") act(books, subscription, { kind: "resume" });
  else if (action === "confirm" && flow?.items && !flow.isDone) confirmFlow(books, flow);
  else if (action !== "change") throw badInput("That has already been done, or can't be done here.");
  else if (!plansFor(books, subscription).some(({ id }) => id === form.price))
    throw badInput("Choose one of the plans.");
  else if (!Number.isInteger(quantity) || quantity < 1 || quantity > 999_999)
    throw badInput("The quantity must be a whole number from 1.");
  else
    confirmFlow(books, {
      type: "subscription_update",
      subscription: subscription.id,
      items: [{ id: subscription.items[0]?.id ?? "", price: form.price, quantity }],
    });
}

/** Gives where the buyer goes next, if a flow has ended and says so. */
export function submitPortal(books: Books, session: PortalSession, form: CheckoutForm): string | undefined {
  const { flow } = session;
  press(books, session, form);
  if (!flow || flow.isDone || FLOW_ACTIONS[flow.type] !== form.action) return undefined;
  books.save(session).flow = { ...flow, isDone: true };
  return flow.redirect && new URL(flow.redirect).href;
}
