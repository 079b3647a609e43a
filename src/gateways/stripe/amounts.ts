// From docs.stripe.com/currencies.

import { invalidField } from "../../shared/errors.ts";

const WHOLE = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split(" ");
const IN_THOUSANDTHS = "BHD JOD KWD OMR TND".split(" ");
/** They have no minor unit any more, and Stripe still counts them in hundredths. */
const ONCE_DIVIDED = ["ISK", "UGX"];

const MOST_DIGITS: Record<string, number> = { IDR: 12, INR: 9 };
const USUAL_DIGITS = 8;
/** The least in another currency hangs on the account's own, and on the day's rate. */
const LEAST: Record<string, number> = {
  USD: 50,
  EUR: 50,
  GBP: 30,
  JPY: 50,
  AUD: 50,
  CAD: 50,
  CHF: 50,
  NZD: 50,
  SGD: 50,
};

export function decimalsOf(code: string): number {
  const currency = code.toUpperCase();
  return WHOLE.includes(currency) ? 0 : IN_THOUSANDTHS.includes(currency) ? 3 : 2;
}

/** On the wire it is text, which the SDK turns into a class of its own. */
export const decimal = (value: number) => String(value) as never;

/** Making one takes longer than a whole renewal. */
const formats = new Map<string, Intl.NumberFormat>();

export function formatAmount(amount: number, code: string): string {
  const currency = code.toUpperCase();
  const decimals = decimalsOf(currency);
  const minimumFractionDigits = ONCE_DIVIDED.includes(currency) ? 0 : decimals;
  const format =
    formats.get(currency) ??
    new Intl.NumberFormat("en", {
      style: "currency",
      currency,
      minimumFractionDigits,
      maximumFractionDigits: decimals,
    });
  formats.set(currency, format);
  return format.format(amount / 10 ** decimals);
}

export function requireFewDigits(amount: number, currency: string, param: string): void {
  const most = 10 ** (MOST_DIGITS[currency.toUpperCase()] ?? USUAL_DIGITS) - 1;
  if (amount > most)
    throw invalidField(param, `must come to at most ${formatAmount(most, currency)}`, "amount_too_large");
}

export function requireChargeable(amount: number, currency: string, param: string): void {
  const least = LEAST[currency.toUpperCase()] ?? 1;
  if (amount < least)
    throw invalidField(param, `must come to at least ${formatAmount(least, currency)}`, "amount_too_small");
  requireFewDigits(amount, currency, param);
}
