/** Stripe's list of those without minor units. */
const WHOLE_CURRENCIES = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split(" ");

/** Making one takes longer than a whole renewal. */
const formats = new Map<string, Intl.NumberFormat>();

export function formatAmount(amount: number, code: string): string {
  const currency = code.toUpperCase();
  const digits = WHOLE_CURRENCIES.includes(currency) ? 0 : 2;
  const format =
    formats.get(currency) ??
    new Intl.NumberFormat("en", { style: "currency", currency, minimumFractionDigits: digits });
  formats.set(currency, format);
  return format.format(amount / 10 ** digits);
}
