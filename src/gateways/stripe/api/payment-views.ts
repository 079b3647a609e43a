// The objects that stand on one of the simulator's payments, in a call's version.

import type { Tree } from "../../../shared/paths.ts";
import { checkoutUrl, type StoredPayment } from "../../../shared/payment.ts";
import type { Payment, Reader } from "../billing/reader.ts";
import { priceView } from "../billing/views/catalog.ts";
import { idsWithStem, stemOf } from "../details.ts";
import { disputeOf } from "../disputes.ts";
import {
  chargeOf,
  heldChargeOf,
  intentOf,
  lineItemsOf,
  paymentObjectIn,
  refundOf,
  sessionOf,
  stageOf,
} from "../objects.ts";

const PAGE = 100;

/** By the id of any of its objects. */
export function paymentBehind(books: Reader, id: string): Payment | undefined {
  const stem = stemOf(id).replace(id.startsWith("re_") ? /^re_|_\d+$/g : /_try\d+$/, "");
  return [id, ...idsWithStem(stem)].map((each) => books.payment(each)).find((payment) => payment?.mode === books.mode);
}

/** Newest first. */
export function* paymentsOf({ state, mode }: Reader, before?: Payment): Generator<Payment> {
  let page = state.payments({ mode, beforeId: before?.id }, PAGE);
  for (; page.length > 0; page = state.payments({ mode, beforeId: page.at(-1)?.id }, PAGE)) yield* page;
}

export function sessionViews(books: Reader, payment: Payment, version: string): Tree[] {
  if (payment.details.product === "intent") return [];
  const url = checkoutUrl(books.state.baseUrl(), payment as StoredPayment);
  return [paymentObjectIn(sessionOf(payment, stageOf(payment), url), payment, version)];
}

/** A session that costs nothing has none. */
export const intentViews = (payment: Payment, version: string) =>
  payment.amount > 0 ? [paymentObjectIn(intentOf(payment, stageOf(payment)), payment, version)] : [];

export function chargeViews(payment: Payment, version: string): Tree[] {
  const { status, amount, details } = payment;
  const failed = Array.from({ length: details.failures ?? 0 }, (_, index) => chargeOf(payment, index + 1));
  const held = details.isManual && details.isWaiting ? [heldChargeOf(payment)] : [];
  const all = [...failed, ...(status === "succeeded" && amount > 0 ? [chargeOf(payment)] : held)];
  return all.reverse().map((charge) => paymentObjectIn(charge, payment, version));
}

export const refundViews = (payment: Payment, version: string) =>
  (payment.details.refunds ?? [])
    .toReversed()
    .map((each) => paymentObjectIn(refundOf(payment, each), payment, version));

export function disputeViews(payment: Payment, version: string): Tree[] {
  const { dispute } = payment.details;
  return dispute ? [paymentObjectIn(disputeOf(payment, dispute), payment, version)] : [];
}

export function lineItemViews(books: Reader, payment: Payment, version: string): Tree[] {
  const priceOf = (id: string) => {
    const price = books.find("price", id);
    return price && priceView(books, price);
  };
  return lineItemsOf(payment, priceOf).map((item) => paymentObjectIn(item, payment, version));
}

/** An intent or a charge. */
export function paymentViewOf(books: Reader, id: string, version: string): Tree | undefined {
  const payment = paymentBehind(books, id);
  return payment && (id.startsWith("ch_") ? chargeViews : intentViews)(payment, version).find((each) => each.id === id);
}
