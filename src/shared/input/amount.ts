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
