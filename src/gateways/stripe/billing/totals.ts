import type { Customer, Invoice, Line } from "./records.ts";

export const sumOf = (parts: { amount: number }[]) => parts.reduce((sum, { amount }) => sum + amount, 0);

export const afterDiscounts = ({ amount, discount_amounts }: Line) => amount - sumOf(discount_amounts);

/** A balance is in the customer's currency, and until they have one, in the account's. */
export const balanceIn = ({ balance, currency }: Customer, wanted: string) =>
  (currency ?? "usd") === wanted ? balance : 0;

export function totalsOf({ lines, starting_balance, status }: Invoice) {
  const total = lines.reduce((sum, line) => sum + afterDiscounts(line), 0);
  const due = Math.max(0, total + starting_balance);
  return {
    subtotal: sumOf(lines),
    total,
    due,
    paid: status === "paid" ? due : 0,
    balance: total + starting_balance - due,
  };
}
