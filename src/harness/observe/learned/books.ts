// The learned invariant: each shared total has changed by just as much as the fulfilled orders account for.

import { counted } from "../../../shared/text.ts";
import { againstOne, changeInWords, doubtOf, figure } from "./effect.ts";
import type { Total } from "./total.ts";
import { changesFor } from "./unit.ts";

/** An order that has been fulfilled since the books were last closed, at least in part. */
export interface Entry {
  price: number;
  /** How often it may have changed a total. An order that is wrong in itself is a finding of its own. */
  least: number;
  most: number;
  isForeign: boolean;
  /** Further payments for it, which an application may book though it ships nothing more. */
  extraPayments: number;
}

export interface Drift {
  what: string;
  /** By how many payments' worth the worst total is off. */
  payments: number;
  /** Whether second payments for one order could account for it. */
  isDebatable: boolean;
}

/** A share of one payment's change, for numbers that the application rounds. */
const ROUNDING = 0.2;

/** By how much the total is off, under the rule that fits best. Undefined when one fits. */
function excessOf({ unit, takesForeign }: Total, change: number, entries: Entry[], prices: number[]) {
  const expected = (times: (entry: Entry) => number) =>
    changesFor(
      unit,
      entries.flatMap((entry) => Array(times(entry)).fill(entry.price)),
    );
  const least = expected(({ isForeign, least }) => (isForeign && !takesForeign ? 0 : least));
  const most = expected(({ isForeign, most }) => (!isForeign ? most : takesForeign ? Math.max(most, 1) : 0));
  const sorted = prices.toSorted((a, b) => a - b);
  const [smallest, largest] = [changesFor(unit, sorted.slice(0, 1)), changesFor(unit, sorted.slice(-1))];
  const excesses = least.map((one, rule) => {
    const [low = 0, high = 0] = [one, most[rule] ?? 0].sort((a, b) => a - b);
    const leeway = ROUNDING * Math.abs(smallest[rule] ?? 0) + Math.max(-low, high) * unit.leeway;
    const excess = change > high + leeway ? change - high : change < low - leeway ? change - low : 0;
    return { excess, rule, payments: excess / (largest[rule] ?? 1) };
  });
  const [best] = excesses.sort((a, b) => Math.abs(a.excess) - Math.abs(b.excess));
  return best?.excess ? best : undefined;
}

/** The finding is about the first `paidOrders` of the entries. The others were only sent to wait for. */
export function driftOf(
  changes: [total: Total, change: number][],
  entries: Entry[],
  examplePrice: number,
  paidOrders = Infinity,
): Drift[] {
  const paid = entries.filter(({ least }) => least > 0).map(({ price }) => price);
  const [own, prices] = [paid.slice(0, paidOrders), paid.length > 0 ? paid : [examplePrice]];
  const off = changes.flatMap(([total, change]) => {
    const found = excessOf(total, change, entries, prices);
    return found ? [{ total, ...found }] : [];
  });
  if (off.length === 0) return [];
  const sentences = off.map(({ total, excess, rule }) => {
    const one = changesFor(total.unit, prices.slice(0, 1))[rule] ?? 1;
    const change = Number(((changesFor(total.unit, own)[rule] ?? 0) + excess).toFixed(6));
    const orders =
      own.length === 1 ? "" : ` for ${own.length === 0 ? "no paid order" : counted(own.length, "paid order")}`;
    const due = own.length > 1 ? `, so ${figure(change - excess)} was due` : "";
    return `${changeInWords(total, change)}${orders}${againstOne(total, one, change)}${due}.`;
  });
  const doubts = off.every(({ total }) => total.isDoubtful) ? off.map(({ total }) => doubtOf(total)) : [];
  const extras = entries.reduce((sum, { extraPayments }) => sum + extraPayments, 0);
  return [
    {
      what: [...sentences, ...doubts].join(" "),
      payments: Math.max(...off.map(({ payments }) => Math.abs(payments))),
      isDebatable: off.every(({ payments }) => payments > 0 && payments <= extras + ROUNDING),
    },
  ];
}

export const joined = (drifts: Drift[]): Drift | undefined =>
  drifts[0] && {
    what: drifts.map(({ what }) => what).join(" "),
    payments: Math.max(...drifts.map(({ payments }) => payments)),
    isDebatable: drifts.every(({ isDebatable }) => isDebatable),
  };
