// draft ──► open ──► paid | void | uncollectible ──► paid | void;   and what each does to the subscription

import { parseDuration } from "../../../../shared/input/duration.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { hasEnded } from "../../../../shared/subscription.ts";
import { SECOND_MS } from "../../../../shared/time.ts";
import { DECLINED, type Decline, NEEDS_AUTHENTICATION } from "../../cards.ts";
import { notAllowed } from "../../errors.ts";
import { chargeOf, intentOf, paymentObjectIn, stageOf } from "../../objects.ts";
import { type Books, newStem } from "../books.ts";
import type { Payment, Reader } from "../reader.ts";
import type { Invoice, PaymentMethod, Subscription } from "../records.ts";
import { balanceIn, totalsOf } from "../totals.ts";
import { cardOf } from "../views/customers.ts";
import { invoicePaymentsOf } from "../views/invoices.ts";
import { endSubscription } from "./ending.ts";

export const NO_CARD: Decline = {
  code: "missing",
  decline_code: "generic_decline",
  message: "This customer has no default payment method.",
};

export interface Try {
  method?: PaymentMethod;
  /** What the bank says, whatever the card. Null is yes. */
  decline?: Decline | null;
  /** A try of Stripe's own, which counts towards the end of its retries. */
  isAutomatic?: boolean;
}

const subscriptionOf = (books: Reader, { subscription }: Invoice) =>
  subscription === null ? undefined : books.linked("subscription", subscription);

export function methodFor(books: Reader, payer: Subscription | Invoice): PaymentMethod | undefined {
  const id =
    payer.default_payment_method ??
    (payer.kind === "invoice" ? subscriptionOf(books, payer)?.default_payment_method : null) ??
    books.linked("customer", payer.customer).default_payment_method;
  return id === null ? undefined : books.linked("payment_method", id);
}

export function tellOfPayment(
  books: Books,
  payment: Payment,
  type:
    | `payment_intent.${"created" | "succeeded" | "payment_failed" | "canceled" | "requires_action"}`
    | `charge.${"succeeded" | "failed"}`,
): string {
  const object = type.startsWith("charge")
    ? chargeOf(payment, type === "charge.failed" ? payment.details.failures : undefined)
    : intentOf(payment, stageOf(payment));
  const about = { objectId: payment.details.subscriptionId ?? null, paymentId: payment.publicId };
  return books.tell(type, (version) => paymentObjectIn(object, payment, version), about);
}

export function declinePayment(books: Books, payment: Payment, decline: Decline): string {
  const details = { ...payment.details, decline, failures: (payment.details.failures ?? 0) + 1 };
  const failed = books.savePayment({ ...payment, status: "failed", details });
  tellOfPayment(books, failed, "charge.failed");
  return tellOfPayment(books, failed, "payment_intent.payment_failed");
}

/** A Checkout Session's payment also stands for its first invoice's. Any other invoice gets one of its own. */
function paymentOf(books: Books, invoice: Invoice): Payment {
  const known = books.payment(invoice.payment);
  if (known?.details.invoiceId === invoice.id) return known;
  const { customer: customerId, subscription, billing_reason } = invoice;
  const description = subscription
    ? `Subscription ${billing_reason === "subscription_create" ? "creation" : "update"}`
    : "Payment for Invoice";
  const createdAt = books.now * SECOND_MS;
  const payment = books.savePayment({
    publicId: `pi_${newStem()}`,
    mode: books.mode,
    externalId: null,
    merchantRef: null,
    createdAt,
    expiresAt: Math.max(createdAt, books.mainNowMs) + LIMITS.durationMs,
    paidAt: null,
    ...known,
    status: "pending",
    amount: totalsOf(invoice).due,
    currency: invoice.currency.toUpperCase(),
    details: {
      product: "intent",
      methodTypes: ["card"],
      ...known?.details,
      description,
      customerId,
      invoiceId: invoice.id,
      subscriptionId: subscription ?? undefined,
    },
  });
  invoice.payment = payment.publicId;
  if (!known?.details.failures) tellOfPayment(books, payment, "payment_intent.created");
  return payment;
}

function setStatus(books: Books, subscription: Subscription, status: Subscription["status"]): void {
  const wasPaused = subscription.status === "paused";
  books.change(subscription, () => {
    subscription.status = status;
    if (status === "incomplete_expired") Object.assign(subscription, { canceled_at: books.now, ended_at: books.now });
  });
  if (wasPaused && status === "active") books.emit(subscription, "resumed");
}

/** The subscription whose status follows this invoice. */
function dependentOn(books: Reader, invoice: Invoice): Subscription | undefined {
  const subscription = subscriptionOf(books, invoice);
  return subscription?.decidingInvoice === invoice.id && !hasEnded(subscription) ? subscription : undefined;
}

function close(books: Books, invoice: Invoice, status: "paid" | "void" | "uncollectible"): void {
  const moment = { paid: "paid_at", void: "voided_at", uncollectible: "marked_uncollectible_at" }[status];
  books.change(invoice, () => {
    Object.assign(invoice, { status, auto_advance: false, next_payment_attempt: null });
    Object.assign(invoice.status_transitions, { [moment]: books.now });
  });
  books.emit(invoice, { paid: "paid", void: "voided", uncollectible: "marked_uncollectible" }[status]);
  const customer = books.linked("customer", invoice.customer);
  if (customer.delinquent && status === "paid") books.save(customer).delinquent = false;
  const subscription = dependentOn(books, invoice);
  if (!subscription || subscription.status === "active" || subscription.status === "trialing") return;
  const isAwaited = invoice.voidsAt !== undefined;
  if (status === "void" && subscription.status === "incomplete") setStatus(books, subscription, "incomplete_expired");
  else if (subscription.status !== "paused" || (isAwaited && status !== "void"))
    setStatus(
      books,
      subscription,
      subscription.status === "incomplete" && subscription.trial_end ? "trialing" : "active",
    );
}

function cancelPayment(books: Books, invoice: Invoice): void {
  const payment = books.payment(invoice.payment);
  if (payment) tellOfPayment(books, books.savePayment({ ...payment, status: "canceled" }), "payment_intent.canceled");
}

function requireStatus(invoice: Invoice, action: string, ...statuses: Invoice["status"][]): void {
  if (!statuses.includes(invoice.status))
    throw notAllowed(`The invoice is ${invoice.status}, so it can't be ${action}.`);
}

/** One that costs nothing is paid at once, and has no PaymentIntent. */
export function finalize(books: Books, invoice: Invoice): void {
  requireStatus(invoice, "finalized", "draft");
  const customer = books.save(books.linked("customer", invoice.customer));
  const subscription = subscriptionOf(books, invoice);
  books.change(invoice, () => {
    const number = `${customer.invoice_prefix}-${String(customer.next_invoice_sequence++).padStart(4, "0")}`;
    const starting_balance = balanceIn(customer, invoice.currency);
    Object.assign(invoice, { status: "open", number, starting_balance, finalizesAt: null });
    invoice.status_transitions.finalized_at = books.now;
    const { due, balance } = totalsOf(invoice);
    if (customer.balance === starting_balance) Object.assign(customer, { balance, currency: invoice.currency });
    if (subscription) books.save(subscription).decidingInvoice = invoice.id;
    if (due > 0) paymentOf(books, invoice);
    else invoice.payment = null;
    books.emit(invoice, "finalized");
    if (due > 0) return;
    close(books, invoice, "paid");
    books.emit(invoice, "payment_succeeded");
  });
}

function declineOf(
  books: Books,
  invoice: Invoice,
  method: PaymentMethod | undefined,
  { isAutomatic }: Try,
): Decline | null {
  const { doomed, billing_reason } = invoice;
  if (method && billing_reason === "subscription_create" && books.ownClock?.declines) return DECLINED;
  if (isAutomatic && doomed && doomed.method === (method?.id ?? null) && doomed.tries-- > 0) return DECLINED;
  return method ? (cardOf(method).decline ?? null) : NO_CARD;
}

function giveUp(books: Books, subscription: Subscription): void {
  const ending = books.ownClock?.leavesUnpaid ? "unpaid" : (books.options.dunning.then ?? "canceled");
  if (ending === "canceled") endSubscription(books, subscription, "payment_failed");
  else setStatus(books, subscription, ending);
}

function fail(books: Books, invoice: Invoice, decline: Decline, isAutomatic = false): void {
  // A try by hand counts only if it is the first.
  const counts = isAutomatic || invoice.attempt_count === 0;
  const gap = books.options.dunning.retries[invoice.attempt_count];
  const isRetried = counts && invoice.auto_advance;
  books.change(invoice, () => {
    if (counts) invoice.attempt_count++;
    if (isRetried)
      invoice.next_payment_attempt = gap === undefined ? null : books.now + Math.ceil(parseDuration(gap) / SECOND_MS);
    if (isRetried && gap === undefined) invoice.auto_advance = false;
  });
  books.emit(invoice, "payment_failed");
  if (decline === NEEDS_AUTHENTICATION) books.emit(invoice, "payment_action_required");
  if (isAutomatic) books.save(books.linked("customer", invoice.customer)).delinquent = true;
  const subscription = subscriptionOf(books, invoice);
  if (!subscription || !(subscription.status === "past_due" || dependentOn(books, invoice)?.status === "active"))
    return;
  if (isRetried && gap === undefined) giveUp(books, subscription);
  else setStatus(books, subscription, "past_due");
}

function withCard(books: Books, invoice: Invoice, method: PaymentMethod | undefined): Payment {
  const payment = paymentOf(books, invoice);
  const paidWith = method && {
    id: method.id,
    card: method.card,
    exp_month: method.exp_month,
    exp_year: method.exp_year,
  };
  return { ...payment, details: { ...payment.details, paidWith, awaits: undefined } };
}

const awaiting = (books: Books, payment: Payment, awaits: Payment["details"]["awaits"]) =>
  books.savePayment({ ...payment, status: "pending", details: { ...payment.details, awaits } });

/** Leaves the charge to the application. If there is a card, all that is left is to confirm. */
export function leaveToConfirm(books: Books, invoice: Invoice): void {
  const method = methodFor(books, invoice);
  if (method) awaiting(books, withCard(books, invoice, method), "requires_confirmation");
}

/** Tries to take the money of an open invoice. Gives the reason if that fails. */
export function collect(books: Books, invoice: Invoice, attempt: Try = {}): Decline | undefined {
  requireStatus(invoice, "paid", "open", "uncollectible");
  const method = attempt.method ?? methodFor(books, invoice);
  const decline =
    attempt.decline === undefined ? declineOf(books, books.save(invoice), method, attempt) : attempt.decline;
  const payment = withCard(books, invoice, method);
  if (decline) {
    const isBlocked = attempt.isAutomatic && method && invoice.blockedMethod === method.id;
    if (decline === NEEDS_AUTHENTICATION && !isBlocked)
      tellOfPayment(books, awaiting(books, payment, "requires_action"), "payment_intent.requires_action");
    else if (decline !== NO_CARD && !isBlocked) declinePayment(books, payment, decline);
    if (decline === NEEDS_AUTHENTICATION) invoice.blockedMethod = method?.id;
    fail(books, invoice, decline, attempt.isAutomatic);
    return decline;
  }
  const paid = books.savePayment({ ...payment, status: "succeeded", paidAt: books.now * SECOND_MS });
  tellOfPayment(books, paid, "charge.succeeded");
  tellOfPayment(books, paid, "payment_intent.succeeded");
  const subscription = subscriptionOf(books, invoice);
  const pay = () => {
    if (subscription?.save_default_payment_method === "on_subscription" && method?.customer)
      subscription.default_payment_method = method.id;
    books.change(invoice, () => {
      if (attempt.isAutomatic || invoice.attempt_count === 0) invoice.attempt_count++;
      close(books, invoice, "paid");
    });
  };
  if (subscription && (subscription.status !== "active" || attempt.method)) books.change(subscription, pay);
  else pay();
  books.emit(invoice, "payment_succeeded");
  for (const each of invoicePaymentsOf(books, invoice))
    books.tell("invoice_payment.paid", () => each, { objectId: invoice.subscription ?? invoice.id });
  return undefined;
}

export function payOutOfBand(books: Books, invoice: Invoice): void {
  requireStatus(invoice, "paid", "open", "uncollectible");
  cancelPayment(books, invoice);
  books.change(invoice, () => {
    invoice.paid_out_of_band = true;
    close(books, invoice, "paid");
  });
}

export function voidInvoice(books: Books, invoice: Invoice): void {
  requireStatus(invoice, "voided", "open", "uncollectible");
  // The customer gets back the balance that it took.
  books.save(books.linked("customer", invoice.customer)).balance +=
    invoice.starting_balance - totalsOf(invoice).balance;
  cancelPayment(books, invoice);
  const subscription = dependentOn(books, invoice);
  if (subscription && invoice.lines.some(({ proration }) => !proration)) books.save(subscription).billedShare = 0;
  close(books, invoice, "void");
}

export function writeOff(books: Books, invoice: Invoice): void {
  requireStatus(invoice, "marked uncollectible", "open");
  close(books, invoice, "uncollectible");
}
