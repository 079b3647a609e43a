// Customers and their cards.

import { SECOND_MS } from "../../../../shared/time.ts";
import { derivedHex } from "../../../ids.ts";
import { type TestCard, testCardOf } from "../../cards.ts";
import { cardError, notAllowed, UNKNOWN_CARD } from "../../errors.ts";
import { type Books, newStem } from "../books.ts";
import type { Customer, PaymentMethod, SetupIntent } from "../records.ts";
import { cardOf } from "../views/customers.ts";

const CARD_YEARS = 10;

/** Without its event, which the caller sends once it is whole. */
export const addCustomer = (books: Books, given: Partial<Customer>) =>
  books.add("customer", {
    email: null,
    name: null,
    phone: null,
    description: null,
    address: null,
    preferred_locales: [],
    balance: 0,
    currency: null,
    delinquent: false,
    default_payment_method: null,
    invoice_prefix: derivedHex(given.id ?? newStem())
      .slice(0, 8)
      .toUpperCase(),
    next_invoice_sequence: 1,
    ...given,
  });

export function typedCard(text: string): TestCard {
  const card = testCardOf(text);
  if (!card) throw cardError(UNKNOWN_CARD);
  return card;
}

export const addMethod = (books: Books, { number }: TestCard, given: Partial<PaymentMethod> = {}) =>
  books.add("payment_method", {
    card: number,
    exp_month: 12,
    exp_year: new Date(books.now * SECOND_MS).getUTCFullYear() + CARD_YEARS,
    customer: null,
    billing_details: {},
    ...given,
  });

/** As at Stripe, each use of a name such as `pm_card_visa` makes a new one. */
export function methodNamed(books: Books, id: string, param?: string): PaymentMethod {
  const card = testCardOf(id);
  return card ? addMethod(books, card) : books.get("payment_method", id, param);
}

export function attach(books: Books, method: PaymentMethod, customer: string): PaymentMethod {
  if (method.customer === customer) return method;
  if (method.wasDetached) throw notAllowed("A payment method that has been detached can't be used again.");
  if (method.customer !== null) throw notAllowed("The payment method is already attached to another customer.");
  const { decline, attaches } = cardOf(method);
  if (decline && !attaches) throw cardError(decline);
  method.customer = customer;
  books.emit(method, "attached");
  return method;
}

/** One of the customer's own. A test card's name stands for theirs of that card, and attaches one if need be. */
export function savedMethod(books: Books, customer: string, id: string, param: string): PaymentMethod {
  const card = testCardOf(id);
  const method = card
    ? ([...books.all("payment_method", { customer })].find((each) => each.card === card.number) ??
      attach(books, addMethod(books, card), customer))
    : books.get("payment_method", id, param);
  if (method.customer !== customer)
    throw notAllowed(`The customer has no payment method ${id}. It must be attached to the customer first.`);
  return method;
}

/** Has the customer's subscriptions that pay with `old`, or with any card of their own, pay with `next`. */
export function replaceMethod(books: Books, customer: Customer, next: string | null, old?: string): void {
  const subscriptions = [...books.all("subscription", { customer: customer.id })].filter(({ ended_at }) => !ended_at);
  for (const payer of [customer, ...subscriptions.map(({ id }) => books.linked("subscription", id))]) {
    const own = payer.default_payment_method;
    if (old ? own === old : own !== null || payer === customer)
      books.change(payer, () => Object.assign(payer, { default_payment_method: next }));
  }
}

export function addSetupIntent(books: Books, given: Partial<SetupIntent>): SetupIntent {
  const blank = { customer: null, payment_method: null, subscription: null };
  return books.announce(books.add("setup_intent", { status: "requires_payment_method", ...blank, ...given }));
}

export function confirmSetup(books: Books, intent: SetupIntent, method: PaymentMethod): void {
  if (intent.status !== "requires_payment_method") throw notAllowed(`This SetupIntent has already ${intent.status}.`);
  const { decline, attaches } = cardOf(method);
  if (decline && !attaches) throw cardError(decline);
  if (intent.customer) attach(books, method, intent.customer);
  books.emit(Object.assign(intent, { status: "succeeded", payment_method: method.id }), "succeeded");
  const subscription = intent.subscription && books.linked("subscription", intent.subscription);
  if (subscription)
    books.change(subscription, () =>
      Object.assign(subscription, { pending_setup_intent: null, default_payment_method: method.id }),
    );
}
