/** Stripe's list of those without minor units. */
const WHOLE_CURRENCIES = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split(" ");

export function formatAmount(amount: number, currency: string): string {
  const digits = WHOLE_CURRENCIES.includes(currency) ? 0 : 2;
  return (amount / 10 ** digits).toLocaleString("en", { style: "currency", currency, minimumFractionDigits: digits });
}
