import { badInput } from "../errors.ts";

const CURRENCY = /^(?:rp\.?|idr)\s*/i;
/** `150.000,00`, `150,000.00` and `150.000,-`: no sen, as invoices write it. */
const NO_SEN = /(?:,-|[.,]00)$/;
const PLAIN = /^\d+$/;
const GROUPED = /^[1-9]\d{0,2}([.,_\s])\d{3}(?:\1\d{3})*$/;

const isWhole = (text: string) => PLAIN.test(text) || GROUPED.test(text);

/** A whole number as people type it: `100000`, `100.000` or `100,000`. */
export function parseCount(text: string): number {
  if (!isWhole(text.trim())) throw badInput(`"${text}" is not a whole number`);
  return Number(text.replace(/\D/g, ""));
}

/** Amounts are whole, so a separator before three digits always groups thousands. */
export function parseAmount(text: string): number {
  const bare = text.trim().replace(CURRENCY, "");
  // "150.00" may be a mistyped "150.000", so zero sen is accepted only after a grouping with the other separator.
  const sen = NO_SEN.exec(bare)?.[0];
  const whole = sen ? bare.slice(0, -sen.length) : bare;
  const senIsClear = !sen || sen === ",-" || (GROUPED.test(whole) && !whole.includes(sen.charAt(0)));
  if (!senIsClear || !isWhole(whole)) {
    throw badInput(
      `"${text}" is not a whole number of rupiah or minor units; write it as 150000, 150.000 or Rp150.000, and $25.00 as 2500`,
    );
  }
  return parseCount(whole);
}

/** Minor units, from an amount as a buyer reads it: `25`, `25.00`, `$1,250.50` or `USD 25`. */
export function parsePrice(text: string, currency: string, decimals: number): number {
  const parts = new Intl.NumberFormat("en", { style: "currency", currency }).formatToParts(0);
  const signs = [currency, parts.find(({ type }) => type === "currency")?.value ?? ""];
  const bare = signs.reduce((rest, sign) => rest.replace(sign, ""), text.toUpperCase()).trim();
  const [, whole, fraction = ""] = /^(\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$/.exec(bare) ?? [];
  if (!whole || fraction.length > decimals)
    throw badInput(`"${text}" is not an amount in ${currency}; write it as ${(25).toFixed(decimals)}`);
  return Number(whole.replaceAll(",", "") + fraction.padEnd(decimals, "0"));
}

/** For a field that a person fills in. */
export const typedAmount = (currency: string, decimals: number) => (text: string) =>
  decimals > 0 ? parsePrice(text, currency, decimals) : parseAmount(text);

/** Rp150.000 would be read as 150000 cents. */
export function refuseRupiah(text: string | undefined, decimals: number): void {
  if (decimals > 0 && CURRENCY.test(text?.trim() ?? ""))
    throw badInput(`--amount: this gateway counts in minor units, so write $25.00 as 2500, and not "${text}"`);
}
