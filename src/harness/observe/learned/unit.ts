/** How much one payment changes a number: the same for every order, or by its price. Often both fit what was seen. */
export interface Unit {
  perOrder?: number;
  perPrice?: number;
  /** The share by which it may be off, as when points are rounded, or months differ. */
  leeway: number;
}

export interface Sample {
  change: number;
  prices: number[];
}

const EXACT = 1e-6;
const ROUNDED = 0.12;

const total = (numbers: number[]) => numbers.reduce((sum, each) => sum + each, 0);

/** What each rule expects of these orders. */
export const changesFor = ({ perOrder, perPrice }: Unit, prices: number[]): number[] => [
  ...(perOrder === undefined ? [] : [perOrder * prices.length]),
  ...(perPrice === undefined ? [] : [perPrice * total(prices)]),
];

export const fits = (unit: Unit, { change, prices }: Sample) =>
  changesFor(unit, prices).some((expected) => Math.abs(change - expected) <= Math.abs(expected) * unit.leeway);

/** Undefined when the samples show no change, or follow no rule. */
export function unitOf(samples: Sample[], isDays = false): Unit | undefined {
  const [first] = samples;
  if (!first?.change) return undefined;
  const hasOnePrice = new Set(samples.flatMap(({ prices }) => prices)).size === 1;
  const rules: Unit[] = [
    { perOrder: first.change / first.prices.length, leeway: isDays ? ROUNDED : EXACT },
    { perPrice: first.change / total(first.prices), leeway: isDays || !hasOnePrice ? ROUNDED : EXACT },
  ];
  const [one, other] = rules.filter((rule) => samples.every((sample) => fits(rule, sample)));
  // Prices that differ a little would fit by their leeway alone.
  return one && (hasOnePrice ? { ...one, ...other } : one);
}

/** How many payments of this price a change amounts to. A part of one counts as one. */
export function timesOf(unit: Unit, change: number, price: number): number {
  const counts = changesFor(unit, [price]).map((one) => Math.max(0, Math.ceil(change / one - 2 * unit.leeway)));
  return counts.includes(1) ? 1 : (counts[0] ?? 0);
}
