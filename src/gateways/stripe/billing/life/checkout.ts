// A Checkout Session in subscription or setup mode is one of the simulator's payments. This is what its ending does.

import { invalidField } from "../../../../shared/errors.ts";
import { HOUR_MS, SECOND_MS } from "../../../../shared/time.ts";
import type { Outcome } from "../../../../shared/vocabulary.ts";
import { DECLINED, type Decline, declineWithBuyer, type TestCard, VISA } from "../../cards.ts";
import { type StripeDetails, stemOf } from "../../details.ts";
import { cardError, notAllowed } from "../../errors.ts";
import { paymentObjectIn, sessionOf, stageOf } from "../../objects.ts";
import { BASIL, CLOVER } from "../../versions.ts";
import { type Books, newStem } from "../books.ts";
import { recurrenceText } from "../periods.ts";
import type { Payment } from "../reader.ts";
import type { Customer, DiscountChoice, Invoice, Signup } from "../records.ts";
import { sumOf, totalsOf } from "../totals.ts";
import { collect, declinePayment, voidInvoice } from "./collecting.ts";
import { addCustomer, addMethod, addSetupIntent, attach, confirmSetup, typedCard } from "./customers.ts";
import { nameOf } from "./drafting.ts";
import { joinLentClock } from "./own-clock.ts";
import { type Plan, payNow, startSubscription } from "./starting.ts";

type Session = Payment & { details: { signup: Signup } };

export const isSignup = (payment: Payment): payment is Session => payment.details.signup !== undefined;

export const usualBillingMode = (version: string) => (version < CLOVER ? "classic" : "flexible");

/** What a session makes shares the stem of its id. */
const idFor = ({ publicId }: Payment, prefix: string) => `${prefix}_${stemOf(publicId)}`;

const emailOf = ({ details }: Session) => details.buyer?.email ?? details.customer?.email ?? "buyer@example.com";

function buyerOf(books: Books, session: Session): Customer {
  const { customerId } = session.details;
  if (customerId !== undefined) return books.get("customer", customerId, "customer");
  return books.announce(addCustomer(books, { id: idFor(session, "cus"), email: emailOf(session) }));
}

function discountsOf(books: Books, { signup, promotionCode }: Session["details"]): DiscountChoice[] {
  if (!promotionCode) return signup.discounts;
  const code = [...books.all("promotion_code", { lookup: promotionCode.toLowerCase() })].find(({ active }) => active);
  if (!code) throw invalidField("discounts", "This code is invalid.");
  return [{ promotion_code: code.id }];
}

function planOf(books: Books, session: Session, method: string | null): Plan {
  const { items, extras, terms, version } = session.details.signup;
  return {
    billing_mode: usualBillingMode(version),
    ...terms,
    items,
    extras,
    discounts: discountsOf(books, session.details),
    subscription: { id: idFor(session, "sub"), default_payment_method: method },
    invoice: { id: idFor(session, "in"), payment: session.publicId },
  };
}

/** The session with the amounts of the first invoice that it would make now. It refuses what can't be sold. */
function quoted(books: Books, session: Session): Session {
  if (session.details.signup.mode === "setup") return session;
  const preview = books.preview();
  const started = startSubscription(preview, buyerOf(preview, session), planOf(preview, session, null), () => {});
  const invoice = preview.linked("invoice", started.latest_invoice ?? "");
  const { subtotal, total, due } = totalsOf(invoice);
  const discounts = Object.fromEntries(invoice.lines.map((line) => [line.price, sumOf(line.discount_amounts)]));
  const quote = {
    subtotal,
    total,
    discounts,
    interval: recurrenceText(started.recurrence),
    trialEnd: started.trial_end,
  };
  return { ...session, amount: due, currency: started.currency.toUpperCase(), details: { ...session.details, quote } };
}

export interface SessionOpening {
  details: StripeDetails & { signup: Signup };
  externalId?: string;
  currency?: string;
  expiresInMs?: number;
}

export function openSession(
  books: Books,
  { details, externalId, currency = "USD", expiresInMs = 24 * HOUR_MS }: SessionOpening,
): Session {
  const lines = [...details.signup.items, ...details.signup.extras].map(({ price, quantity }) => {
    const { unit_amount: unitAmount, recurring } = books.linked("price", price);
    return { name: nameOf(books, price), quantity, unitAmount, priceId: price, isRecurring: recurring !== null };
  });
  const session = quoted(books, {
    publicId: `cs_${books.mode}_${newStem()}`,
    mode: books.mode,
    status: "pending",
    amount: 0,
    currency,
    externalId: externalId ?? null,
    merchantRef: null,
    details: { ...details, product: "session", methodTypes: ["card"], lines },
    createdAt: books.mainNowMs,
    expiresAt: books.mainNowMs + expiresInMs,
    paidAt: null,
  });
  books.savePayment(session);
  return session;
}

function endSession(books: Books, payment: Payment, status: "succeeded" | "expired", more?: StripeDetails): string {
  const paidAt = status === "succeeded" ? books.now * SECOND_MS : null;
  const ended = books.savePayment({ ...payment, status, paidAt, details: { ...payment.details, ...more } });
  const view = (version: string) => paymentObjectIn(sessionOf(ended, stageOf(ended)), ended, version);
  const about = { objectId: ended.details.subscriptionId ?? null, paymentId: ended.publicId };
  return books.tell(status === "succeeded" ? "checkout.session.completed" : "checkout.session.expired", view, about);
}

function saveCard(books: Books, session: Session, card: TestCard): string {
  const { signup } = session.details;
  const customerId = session.details.customerId || signup.makesCustomer ? buyerOf(books, session).id : undefined;
  const intent = addSetupIntent(books, {
    id: idFor(session, "seti"),
    customer: customerId ?? null,
    metadata: signup.terms.metadata,
  });
  confirmSetup(books, intent, addMethod(books, card, { id: idFor(session, "pm") }));
  return endSession(books, session, "succeeded", { setupIntentId: intent.id, customerId });
}

/** Before basil the subscription comes first and is incomplete, so a card that is declined leaves it behind. */
function subscribe(books: Books, session: Session, card: TestCard, decline: Decline | undefined): string {
  const { signup, invoiceId } = session.details;
  const customer = buyerOf(books, session);
  if (customer.email === null) books.change(customer, () => Object.assign(customer, { email: emailOf(session) }));
  const discounts = discountsOf(books, session.details);
  const isCardless = decline || (signup.cardIfRequired && session.amount === 0);
  const method = isCardless
    ? undefined
    : attach(books, addMethod(books, card, { id: idFor(session, "pm") }), customer.id);
  const attempt = { method, decline: decline ?? null };
  const behavior = signup.version < BASIL ? "default_incomplete" : "allow_incomplete";
  books.savePayment(session);
  const subscription = invoiceId
    ? books.linked("subscription", idFor(session, "sub"))
    : startSubscription(books, customer, planOf(books, session, method?.id ?? null), (first) =>
        payNow(books, first, behavior, attempt),
      );
  const invoice = books.linked("invoice", idFor(session, "in"));
  if (invoice.status === "open")
    books.change(subscription, () => {
      subscription.default_payment_method = method?.id ?? null;
      collect(books, invoice, attempt);
    });
  if (decline) return books.lastIdOf("payment_intent.payment_failed");
  const made = { customerId: customer.id, subscriptionId: subscription.id, invoiceId: invoice.id };
  const buyer = { name: customer.name ?? undefined, email: customer.email ?? undefined };
  return endSession(books, books.payment(session.publicId) ?? session, "succeeded", {
    ...made,
    buyer,
    signup: { ...signup, discounts },
  });
}

/** Gives the id of the event that tells of it. */
export function settleSignup(books: Books, given: Session, outcome: Outcome): string {
  const { customerId, invoiceId, card: typed, signup } = given.details;
  const customer = customerId ? books.find("customer", customerId) : undefined;
  books.follow(customer?.clock);
  joinLentClock(books, customer);
  const [line, swapped] = [given.details.lines?.[0], books.ownClock?.price];
  if (line && swapped) line.priceId = swapped;
  if (outcome === "expired") {
    const invoice = invoiceId && books.find("invoice", invoiceId);
    if (invoice && invoice.status === "open") voidInvoice(books, invoice);
    return endSession(books, given, "expired");
  }
  const card = typed ? typedCard(typed) : VISA;
  const session = invoiceId ? given : quoted(books, given);
  const isCharged = session.amount > 0;
  const decline = outcome === "failed" ? DECLINED : isCharged || !card.attaches ? declineWithBuyer(card) : undefined;
  if (decline && !isCharged) throw cardError(decline);
  if (signup.mode === "setup") return saveCard(books, session, card);
  if (decline && signup.version >= BASIL) return declinePayment(books, session, decline);
  return subscribe(books, session, card, decline);
}

/** The buyer pays an open invoice, or fails to. */
export function payAsBuyer(
  books: Books,
  invoice: Invoice,
  card: TestCard | undefined,
  decline: Decline | undefined,
): Decline | undefined {
  const method = card && !decline ? attach(books, addMethod(books, card), invoice.customer) : undefined;
  return collect(books, invoice, { method, decline: decline ?? null });
}

export function settleInvoice(books: Books, { details }: Payment, outcome: Outcome): string {
  if (outcome === "expired")
    throw notAllowed("An invoice's payment doesn't expire, and can't be canceled. Void the invoice.");
  const invoice = books.get("invoice", details.invoiceId ?? "");
  const method = details.awaits && details.paidWith && books.linked("payment_method", details.paidWith.id);
  const isFirst = invoice.billing_reason === "subscription_create";
  if (method && outcome === "succeeded") collect(books, invoice, { method, decline: null });
  else payAsBuyer(books, invoice, isFirst ? VISA : undefined, outcome === "failed" ? DECLINED : undefined);
  return books.lastIdOf(outcome === "failed" ? "payment_intent.payment_failed" : "payment_intent.succeeded");
}
