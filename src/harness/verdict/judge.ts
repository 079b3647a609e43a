// The one judge of what became of an order. The audit, scenarios and the search all ask it, and word its answer.

import type { PaymentStatus } from "../../shared/vocabulary.ts";

/**
 * What an application has been told of an order. A forgery is the only one that the gateway didn't say. `reversed` is a
 * dispute, or a refund that it may rightly not have noted.
 */
export type Fact =
  "pending" | "paid" | "underpaid" | "expired" | "failed" | "forged" | "refunded" | "part-refunded" | "reversed";

/** Oldest first. Empty when the order must not change at all. */
export type History = readonly Fact[];

/** What was seen of an order: how often each effect has happened, and its status in the application's own words. */
export interface Reading {
  counts: Readonly<Record<string, number>>;
  state?: string;
  /** What is behind a count, in words, why it may be no effect at all, and whether other rows reverse it. */
  evidence?: Record<string, { seen: string; doubt?: string; isOffset?: boolean }>;
}

/** The states that genuine orders have been seen in. */
export interface KnownStates {
  unpaid: ReadonlySet<string>;
  paid: ReadonlySet<string>;
  /** After an expiry or a failure. Undefined until that has been looked at. */
  ended?: ReadonlySet<string>;
  /** After a full refund. Undefined until that has been looked at. */
  refunded?: string;
}

export type Discrepancy =
  /** `count` is that of the effect at fault. `undone` is `lost`, after it had been seen. */
  { kind: "unpaid" | "doubled" | "lost" | "undone"; count: number } | { kind: "state"; state: string };

export const factOf = (status: PaymentStatus): Fact =>
  status === "succeeded" ? "paid" : status === "canceled" ? "pending" : status;

export const effectsOf = (reading: Reading | undefined) => Math.max(0, ...Object.values(reading?.counts ?? {}));

const fewestOf = ({ counts }: Reading) => Math.min(effectsOf({ counts }), ...Object.values(counts));

/** Whether every effect has happened. */
export const isFulfilled = (reading: Reading | undefined) => reading !== undefined && fewestOf(reading) > 0;

export const isPaidState = ({ paid, unpaid }: KnownStates, state: string) => paid.has(state) && !unpaid.has(state);

/** Without a state that tells paid from unpaid, no state is wrong. */
export const knowsPaidState = (states: KnownStates) => [...states.paid].some((state) => isPaidState(states, state));

/** How often each effect has to have happened. An order is fulfilled once, however often it is paid. */
export const effectsOwed = (history: History): number => Number(history.includes("paid"));

/** Its money has gone back, so its effects may have been undone. */
export const isReversed = (history: History) => history.includes("refunded") || history.includes("reversed");

/** An effect too many counts whenever it was seen. One too few counts only at the end. */
function judgeCounts(owed: number, readings: readonly Reading[]): Discrepancy | undefined {
  const most = Math.max(...readings.map(effectsOf));
  if (most > owed) return { kind: owed === 0 ? "unpaid" : "doubled", count: most };
  const count = readings.map(fewestOf).at(-1) ?? owed;
  if (count >= owed) return undefined;
  return { kind: readings.some((reading) => fewestOf(reading) >= owed) ? "undone" : "lost", count };
}

function isRightState(history: History, state: string, states: KnownStates): boolean {
  if (history.length === 0) return states.unpaid.has(state);
  if (!history.includes("paid")) return !isPaidState(states, state);
  const notesRefunds = states.refunded !== undefined && !isPaidState(states, states.refunded);
  if (isReversed(history)) return !(history.includes("refunded") && notesRefunds && isPaidState(states, state));
  if (history.includes("part-refunded"))
    return !states.unpaid.has(state) && !(notesRefunds && state === states.refunded);
  if (isPaidState(states, state)) return true;
  // One that was paid late, or twice, may have a state of its own, as long as that is no unpaid order's.
  return history.length > 1 && states.ended?.has(state) === false && !states.unpaid.has(state);
}

/** `readings` are oldest first. With none there is nothing to object to, which is not a pass. */
export function judge(history: History, readings: readonly Reading[], states: KnownStates): Discrepancy | undefined {
  const state = readings.at(-1)?.state;
  const isWrongState = state !== undefined && knowsPaidState(states) && !isRightState(history, state, states);
  const miscount = judgeCounts(effectsOwed(history), readings);
  // A status that stands for the one effect says nothing once it has become "partly refunded".
  const mayLack =
    isReversed(history) ||
    (history.includes("part-refunded") && Object.keys(readings.at(-1)?.counts ?? {}).length === 0);
  return (
    (mayLack && miscount?.kind !== "doubled" ? undefined : miscount) ??
    (isWrongState ? { kind: "state", state } : undefined)
  );
}

/** For an order that has moved on from paid, and has been told of its payment again since `before`. */
export function judgeRepeat(before: Reading, { state, counts }: Reading, states: KnownStates): Discrepancy | undefined {
  if (state !== undefined && state !== before.state && (states.paid.has(state) || states.unpaid.has(state)))
    return { kind: "state", state };
  const risen = Object.entries(counts).filter(([name, count]) => count > (before.counts[name] ?? 0));
  return risen.length > 0 ? { kind: "doubled", count: Math.max(...risen.map(([, count]) => count)) } : undefined;
}

/** `now` is undefined if the probe failed. `stranger` is what it says of an order that never was. */
export function hasVanished(
  before: Reading | undefined,
  now: Reading | undefined,
  stranger: Reading | undefined,
): boolean {
  if (!before || !now) return before !== undefined;
  if (isFulfilled(before)) return Object.values(now.counts).includes(0);
  return stranger !== undefined && before.state !== stranger.state && now.state === stranger.state;
}

/** For a scenario that says outright what it expects. Its `paid` also stands for the application's word for that. */
export function judgeClaim(
  claim: { effects?: number; state?: string },
  reading: Reading,
  states: KnownStates | undefined,
): Discrepancy | undefined {
  const { state } = reading;
  const miscount = claim.effects === undefined ? undefined : judgeCounts(claim.effects, [reading]);
  if (miscount || state === undefined || (claim.state ?? state) === state) return miscount;
  return claim.state === "paid" && states && isPaidState(states, state) ? undefined : { kind: "state", state };
}
