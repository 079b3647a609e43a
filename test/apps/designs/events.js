import { bug } from "./bugs.js";
import { orderOf, PRICE } from "./store.js";

const LAPSES = ["payment.expired", "payment.failed"];

/** What an event means for one of the shop's orders: "paid", "lapsed" or nothing. */
export function meaningOf({ type, livemode, data }) {
  if ((livemode && !bug("any-mode")) || !orderOf(data?.external_id)) return undefined;
  if (bug("expiry-ships") && type === "payment.expired") return "paid";
  if (LAPSES.includes(type)) return "lapsed";
  const isPaid = type === "payment.paid" ? data.status === "succeeded" : bug("unknown-type-is-paid");
  const isEnough = bug("amount-may-be-near") ? data.amount > PRICE * 0.99 : data.amount === PRICE;
  if (bug("throws-on-amount") && !isEnough) throw new Error("The amount is wrong.");
  return isPaid && isEnough && (data.currency === "IDR" || bug("any-currency")) ? "paid" : undefined;
}
