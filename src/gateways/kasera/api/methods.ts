import type { Person } from "../../../shared/payment.ts";
import type { Transaction } from "../details.ts";

export interface Method {
  code: string;
  display_name: string;
  type: "qr" | "payment_code";
  min_amount: number;
  max_amount: number;
  needs: (keyof Person)[];
  fee: { percent_bps: number; flat: number; label: string };
  bank?: string;
}

const QRIS: Method = {
  code: "qris",
  display_name: "QRIS",
  type: "qr",
  min_amount: 1000,
  max_amount: 10_000_000,
  needs: [],
  fee: { percent_bps: 70, flat: 250, label: "0,7% + Rp250" },
};

const virtualAccount = (bank: string): Method => ({
  code: `va_${bank.toLowerCase()}`,
  display_name: `${bank} Virtual Account`,
  type: "payment_code",
  min_amount: 10_000,
  max_amount: 10_000_000,
  needs: ["name"],
  fee: { percent_bps: 0, flat: 5000, label: "Rp5.000" },
  bank,
});

export const METHODS = [
  QRIS,
  ...["BCA", "BRI", "BNI", "Mandiri", "Permata", "CIMB", "Danamon", "Maybank"].map(virtualAccount),
];

export const methodByCode = (code: string | undefined) => METHODS.find((method) => method.code === code);

export const fits = ({ min_amount, max_amount }: Method, amount: number) =>
  amount >= min_amount && amount <= max_amount;

/** Capped, since the control API can make a payment that is smaller than any fee. */
export const feeOf = ({ fee }: Method, amount: number) =>
  Math.min(amount, Math.ceil((amount * fee.percent_bps) / 10_000) + fee.flat);

/** Never empty: an amount that no method takes, which only the control API can make, is offered QRIS. */
export function offeredMethods({ amount, details }: Transaction): [Method, ...Method[]] {
  const offered =
    details.offered?.flatMap((code) => methodByCode(code) ?? []) ?? METHODS.filter((method) => fits(method, amount));
  const [first = QRIS, ...rest] = offered;
  return [first, ...rest];
}

export function methodView({ needs, bank, ...method }: Method) {
  return { ...method, required_customer_fields: needs.map((field) => `customer.${field}`) };
}
