// What time does: notices, the end of a period, a draft's hour, and retries.

import { hasEnded } from "../../../../shared/subscription.ts";
import { unixSeconds } from "../../../../shared/time.ts";
import type { Books } from "../books.ts";
import { renewalNoticeAt } from "../due.ts";
import { HOUR } from "../periods.ts";
import type { Invoice, Subscription } from "../records.ts";
import { viewOf } from "../views/all.ts";
import { cancelNow } from "./changing.ts";
import { collect, finalize, methodFor, voidInvoice, writeOff } from "./collecting.ts";
import { costOf, DRAFT_TIME, draftFor } from "./drafting.ts";
import { followSchedule } from "./schedules.ts";
import { beginPeriod, noticeTrialEnd } from "./starting.ts";

/** How long a draft waits for its `invoice.created` to be acknowledged. */
const LONGEST_DRAFT = 72 * HOUR;

/** More than any dunning has. */
export const EVERY_TRY = 100;

export function doom(books: Books, invoice: Invoice, tries: number): void {
  books.save(invoice).doomed = { method: methodFor(books, invoice)?.id ?? null, tries };
}

/** The period moves before any money does. */
function renew(books: Books, subscription: Subscription): void {
  const { period, status, pause_collection, failsNext } = subscription;
  if (status === "trialing") subscription.status = "active";
  beginPeriod(books, subscription);
  const advances = status !== "unpaid" && pause_collection?.behavior !== "keep_as_draft";
  const invoice = draftFor(books, subscription, true, {
    billing_reason: "subscription_cycle",
    period,
    auto_advance: advances,
    finalizesAt: advances ? books.now + DRAFT_TIME : null,
  });
  if (failsNext || books.ownClock?.failsRenewals) doom(books, invoice, failsNext ?? EVERY_TRY);
  subscription.failsNext = undefined;
}

function endPeriod(books: Books, subscription: Subscription): void {
  const lacksCard = () => !methodFor(books, subscription) && costOf(books, subscription.items) > 0;
  const ending = subscription.status === "trialing" && lacksCard() ? subscription.missing_payment_method : undefined;
  if (ending === "cancel") cancelNow(books, subscription);
  else if (ending === "pause") books.emit(Object.assign(subscription, { status: "paused" }), "paused");
  else renew(books, subscription);
}

/** What changes the subscription, in one `updated` event. A phase that ends with the period goes first. */
function reachBoundary(books: Books, subscription: Subscription): void {
  books.change(subscription, () => {
    if (subscription.schedule) followSchedule(books, books.linked("subscription_schedule", subscription.schedule));
    const { cancel_at, creditsCancel, pause_collection, period, status } = subscription;
    if ((pause_collection?.resumes_at ?? Infinity) <= books.now) subscription.pause_collection = null;
    if ((cancel_at ?? Infinity) <= books.now)
      cancelNow(books, subscription, { credits: creditsCancel, invoices: true });
    else if (period.end <= books.now && status !== "paused" && status !== "incomplete") endPeriod(books, subscription);
  });
}

/** Goes to the end of the period, and gives the invoice that it makes, if it makes one. `books` is a preview. */
export function nextInvoice(books: Books, id: string): Invoice | undefined {
  const subscription = books.linked("subscription", id);
  const last = subscription.latest_invoice;
  if (hasEnded(subscription)) return undefined;
  books.now = Math.max(books.now, Math.min(subscription.period.end, subscription.cancel_at ?? Infinity));
  reachBoundary(books, subscription);
  const { latest_invoice } = subscription;
  return latest_invoice && latest_invoice !== last ? books.linked("invoice", latest_invoice) : undefined;
}

export function upcomingView(books: Books, invoice: Invoice, version: string) {
  return viewOf(books, { ...invoice, id: `upcoming_${invoice.id}`, billing_reason: "upcoming" }, version);
}

function noticeRenewal(books: Books, subscription: Subscription): void {
  if (renewalNoticeAt(subscription) > books.now || subscription.status === "paused") return;
  books.save(subscription).noticed.period = subscription.period.end;
  const preview = books.preview();
  const invoice = nextInvoice(preview, subscription.id);
  if (!invoice) return;
  const view = (version: string) => {
    const { id: _, ...withoutId } = upcomingView(preview, invoice, version);
    return withoutId;
  };
  books.tell("invoice.upcoming", view, { objectId: subscription.id });
}

export function wakeSubscription(books: Books, subscription: Subscription): void {
  const { period, cancel_at, pause_collection, schedule } = subscription;
  if (schedule || Math.min(period.end, cancel_at ?? Infinity, pause_collection?.resumes_at ?? Infinity) <= books.now)
    reachBoundary(books, subscription);
  if (hasEnded(subscription)) return;
  noticeTrialEnd(books, subscription);
  noticeRenewal(books, subscription);
}

/** An hour after its announcement was acknowledged. Until then it looks again every hour. */
function draftEnd(books: Books, invoice: Invoice): number {
  const at = invoice.announcement ? books.state.acknowledgedAt(invoice.announcement) : 0;
  const latest = invoice.created + LONGEST_DRAFT;
  if (at === undefined) return Math.min(books.now + HOUR, latest);
  // Deliveries are on the main clock, so on another one only the fact counts.
  invoice.webhooks_delivered_at = invoice.clock ? books.now - HOUR : Math.max(invoice.created, unixSeconds(at));
  return Math.min(invoice.webhooks_delivered_at + DRAFT_TIME, latest);
}

export function wakeInvoice(books: Books, invoice: Invoice): void {
  if (invoice.status === "draft") books.save(invoice).finalizesAt = draftEnd(books, invoice);
  if ((invoice.finalizesAt ?? 0) > books.now) return;
  const paused = invoice.subscription && books.linked("subscription", invoice.subscription).pause_collection;
  books.change(invoice, () => {
    const behavior = invoice.status === "draft" && paused ? paused.behavior : undefined;
    if (behavior === "keep_as_draft") return void Object.assign(invoice, { auto_advance: false, finalizesAt: null });
    if (invoice.status === "draft") finalize(books, invoice);
    if (invoice.status !== "open") return;
    if (behavior === "void" || (invoice.voidsAt ?? Infinity) <= books.now) voidInvoice(books, invoice);
    else if (behavior === "mark_uncollectible") writeOff(books, invoice);
    else collect(books, invoice, { isAutomatic: true });
  });
}
