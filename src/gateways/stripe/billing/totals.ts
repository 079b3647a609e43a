import type { Invoice, Line } from "./records.ts";

export const sumOf = (parts: { amount: number }[]) => parts.reduce((sum, { amount }) => sum + amount, 0);

export const afterDiscounts = ({ amount, discount_amounts }: Line) => amount - sumOf(discount_amounts);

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
