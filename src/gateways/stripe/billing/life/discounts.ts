import { invalidField } from "../../../../shared/errors.ts";
import type { Books } from "../books.ts";
import { later } from "../periods.ts";
import type { Reader } from "../reader.ts";
import type { Coupon, DiscountChoice, Line, Subscription } from "../records.ts";
import { afterDiscounts } from "../totals.ts";
import { isRedeemable } from "../views/catalog.ts";

const couponBehind = (books: Reader, discount: string) =>
  books.linked("coupon", books.linked("discount", discount).coupon);

interface Buyer {
  customer: string;
  currency: string;
}

/** It refuses what this buyer can't redeem. */
export function offerFor(books: Reader, choice: DiscountChoice, buyer: Buyer, param: string) {
  const { isPromised } = choice;
  const code = choice.promotion_code && books.get("promotion_code", choice.promotion_code, `${param}.promotion_code`);
  if (!code && !choice.coupon) throw invalidField(param, "needs coupon or promotion_code");
  const id = code ? code.coupon : (choice.coupon ?? "");
  const coupon = code || isPromised ? books.linked("coupon", id) : books.get("coupon", id, `${param}.coupon`);
  const isOffered = !code || (code.active && (code.customer ?? buyer.customer) === buyer.customer);
  const offers = code ? [code, coupon] : [coupon];
  if (!isPromised && !(isOffered && offers.every((offer) => isRedeemable(offer, books.now))))
    throw invalidField(
      param,
      "can't be redeemed: it has expired, is used up, or is another customer's",
      "coupon_expired",
    );
  if (coupon.amount_off !== null && coupon.currency !== buyer.currency)
    throw invalidField(param, `is in ${coupon.currency}, and the price is in ${buyer.currency}`);
  return { coupon, code, offers };
}

/** Gives the id of the discount that a customer gets for a coupon or a promotion code. */
export function redeem(
  books: Books,
  choice: DiscountChoice,
  buyer: Buyer & { subscription: string | null },
  param: string,
): string {
  const { coupon, code, offers } = offerFor(books, choice, buyer, param);
  for (const offer of offers) books.save(offer).times_redeemed++;
  const discount = books.add("discount", {
    coupon: coupon.id,
    promotion_code: code ? code.id : null,
    customer: buyer.customer,
    subscription: buyer.subscription,
    end: coupon.duration === "repeating" ? later(books.now, coupon.duration_in_months ?? 1, "month") : null,
  });
  return books.announce(discount).id;
}

function keepOnly(books: Books, subscription: Subscription, kept: string[]): void {
  for (const id of subscription.discounts.filter((each) => !kept.includes(each)))
    books.emit(books.linked("discount", id), "deleted");
  subscription.discounts = kept;
}

export function setDiscounts(books: Books, subscription: Subscription, choices: DiscountChoice[]): void {
  const buyer = { ...subscription, subscription: subscription.id };
  const ids = choices.map((choice, index) => {
    if (choice.discount === undefined) return redeem(books, choice, buyer, `discounts.${index}`);
    return books.get("discount", choice.discount, `discounts.${index}.discount`).id;
  });
  keepOnly(books, subscription, ids);
}

/** Those for an invoice that is made now. One that is for once is used up, unless there is nothing to take it off. */
export function takeDiscounts(books: Books, subscription: Subscription, hasCost: boolean): string[] {
  const inForce = subscription.discounts.filter((id) => books.now < (books.linked("discount", id).end ?? Infinity));
  keepOnly(
    books,
    subscription,
    inForce.filter((id) => !hasCost || couponBehind(books, id).duration !== "once"),
  );
  return inForce;
}

export const amountOff = ({ amount_off, percent_off }: Coupon, cost: number) =>
  Math.min(cost, amount_off ?? Math.round((cost * (percent_off ?? 0)) / 100));

/** Shares that add up to `off`, in proportion to the costs. */
export function spread(off: number, costs: number[]): number[] {
  let [left, costLeft] = [off, costs.reduce((sum, each) => sum + each, 0)];
  return costs.map((cost) => {
    const share = costLeft === 0 ? 0 : Math.round((left * cost) / costLeft);
    [left, costLeft] = [left - share, costLeft - cost];
    return share;
  });
}

/** One after the other, each spread over the lines by their amounts. */
export function discountLines(books: Reader, lines: Line[], discounts: string[]): void {
  for (const line of lines) line.discount_amounts = [];
  const open = lines.filter(({ discountable, amount }) => discountable && amount > 0);
  for (const discount of discounts) {
    const costs = open.map(afterDiscounts);
    const off = amountOff(
      couponBehind(books, discount),
      costs.reduce((sum, each) => sum + each, 0),
    );
    for (const [index, amount] of spread(off, costs).entries())
      open[index]?.discount_amounts.push({ discount, amount });
  }
}

/** The part of a period's price that is left after the subscription's discounts, which is what a proration counts with. */
export function partPaid(books: Reader, { discounts }: Subscription, cost: number): number {
  const left = discounts.reduce((sum, id) => sum - amountOff(couponBehind(books, id), sum), cost);
  return cost === 0 ? 1 : left / cost;
}
