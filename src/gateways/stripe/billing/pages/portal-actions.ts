// What the portal's buttons do.

import { badInput } from "../../../../shared/errors.ts";
import type { CheckoutForm } from "../../../checkout.ts";
import { notAllowed } from "../../errors.ts";
import type { Books } from "../books.ts";
import { act, recurringPrices } from "../controls.ts";
import { changePlan } from "../life/changing.ts";
import { addMethod, attach, replaceMethod, typedCard } from "../life/customers.ts";
import type { Reader } from "../reader.ts";
import type { PortalFlow, PortalSession, PortalSettings, Subscription } from "../records.ts";

/** The button that completes each flow. */
export const FLOW_ACTIONS: Record<PortalFlow["type"], string> = {
  payment_method_update: "card",
  subscription_cancel: "cancel",
  subscription_update: "change",
  subscription_update_confirm: "confirm",
};

export const settingsOf = (books: Reader, { configuration }: PortalSession): PortalSettings =>
  configuration ? books.linked("billing_portal.configuration", configuration) : books.options.portal;

/** Its own, and those on sale in its currency that the settings list. */
export const plansFor = (books: Reader, { currency, items: [item] }: Subscription, { products }: PortalSettings) => [
  books.linked("price", item?.price ?? ""),
  ...recurringPrices(books).filter(
    (price) =>
      price.currency === currency &&
      price.id !== item?.price &&
      (products?.some(({ prices }) => prices.includes(price.id)) ?? true),
  ),
];

export function confirmFlow(
  books: Books,
  { subscription = "", items, discounts }: PortalFlow,
  { proration_behavior }: PortalSettings,
): Subscription {
  const changed = books.get("subscription", subscription);
  changePlan(books, changed, { items, discounts, proration_behavior, payment_behavior: "error_if_incomplete" });
  return changed;
}

function press(books: Books, session: PortalSession, { action = "", ...form }: CheckoutForm): void {
  const [{ customer, flow }, settings] = [session, settingsOf(books, session)];
  if (settings.without?.includes(action)) throw notAllowed("The portal's configuration doesn't allow that.");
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
      at: settings.cancel === "immediately" ? "now" : "period_end",
    });
  else if (action === "resume") act(books, subscription, { kind: "resume" });
  else if (action === "confirm" && flow?.items && !flow.isDone) confirmFlow(books, flow, settings);
  else if (action !== "change") throw badInput("That has already been done, or can't be done here.");
  else if (!plansFor(books, subscription, settings).some(({ id }) => id === form.price))
    throw badInput("Choose one of the plans.");
  else if (!Number.isInteger(quantity) || quantity < 1 || quantity > 999_999)
    throw badInput("The quantity must be a whole number from 1.");
  else
    confirmFlow(
      books,
      {
        type: "subscription_update",
        subscription: subscription.id,
        items: [{ id: subscription.items[0]?.id ?? "", price: form.price, quantity }],
      },
      settings,
    );
}

/** Gives where the buyer goes next, if a flow has ended and says so. */
export function submitPortal(books: Books, session: PortalSession, form: CheckoutForm): string | undefined {
  const { flow } = session;
  press(books, session, form);
  if (!flow || flow.isDone || FLOW_ACTIONS[flow.type] !== form.action) return undefined;
  books.save(session).flow = { ...flow, isDone: true };
  return flow.redirect && new URL(flow.redirect).href;
}
