import type { BuyerField, Transaction } from "./details.ts";

export interface Method {
  code: string;
  display_name: string;
  type: "qr" | "payment_code" | "redirect";
  min_amount: number;
  max_amount: number;
  needs: BuyerField[];
  fee: { percent_bps: number; flat: number; label: string };
  bank?: string;
}

const RANGE = { min_amount: 10_000, max_amount: 10_000_000 };

const QRIS: Method = {
  code: "qris",
  display_name: "QRIS",
  type: "qr",
  ...RANGE,
  min_amount: 1000,
  needs: [],
  fee: { percent_bps: 70, flat: 250, label: "0,7% + Rp250" },
};

const virtualAccount = (bank: string): Method => ({
  code: `va_${bank.toLowerCase()}`,
  display_name: `${bank} Virtual Account`,
  type: "payment_code",
  ...RANGE,
  needs: ["name"],
  fee: { percent_bps: 0, flat: 5000, label: "Rp5.000" },
  bank,
});

// The card's code, PayLater's type, and the ranges and fees of both are ours.
export const CARD: Method = {
  code: "card",
  display_name: "Credit Card",
  type: "redirect",
  ...RANGE,
  needs: [],
  fee: { percent_bps: 290, flat: 2000, label: "2,9% + Rp2.000" },
};

const payLater = (lender: string): Method => ({
  code: lender.toLowerCase(),
  display_name: lender,
  type: "redirect",
  ...RANGE,
  needs: ["address"],
  fee: { percent_bps: 230, flat: 0, label: "2,3%" },
});

export const METHODS = [
  QRIS,
  ...["BCA", "BRI", "BNI", "Mandiri", "Permata", "CIMB", "Danamon", "Maybank"].map(virtualAccount),
  CARD,
  ...["Kredivo", "Indodana"].map(payLater),
];

export const METHOD_CODES = METHODS.map(({ code }) => code) as [string, ...string[]];

export const methodByCode = (code: string | undefined) => METHODS.find((method) => method.code === code);

export const fits = ({ min_amount, max_amount }: Method, amount: number) =>
  amount >= min_amount && amount <= max_amount;

/** Capped, since the control API can make a payment that is smaller than any fee. */
export const feeOf = ({ fee }: Method, amount: number) =>
  Math.min(amount, Math.ceil((amount * fee.percent_bps) / 10_000) + fee.flat);

/** Never empty: an amount that no method takes, which only the control API can make, is offered QRIS. */
export function offeredMethods({ amount, details }: Transaction): [Method, ...Method[]] {
  const codes = details.offered ?? (details.method === undefined ? undefined : [details.method]);
  const offered = codes?.flatMap((code) => methodByCode(code) ?? []) ?? METHODS.filter((each) => fits(each, amount));
  const [first = QRIS, ...rest] = offered;
  return [first, ...rest];
}

/** The one that was chosen, or until then the first that is offered. */
export const methodOf = (payment: Transaction) => methodByCode(payment.details.method) ?? offeredMethods(payment)[0];
