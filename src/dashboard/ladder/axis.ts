import type { EventCopy } from "../../control/responses.ts";
import { MINUTE_MS, SECOND_MS } from "../../shared/time.ts";

/** On a running clock, copies of one rung start a moment apart. They share a stop. */
const SAME_MOMENT_MS = 2 * SECOND_MS;

/** Every gap gets room for a mark, and a longer one only somewhat more, so a minute and a day are both readable. */
const widthOf = (gapMs: number) => 1 + Math.log1p(gapMs / MINUTE_MS) / 6;

export interface Axis {
  stops: number[];
  /** From 0 to 1. */
  place(time: number): number;
}

/** At an hour a second, a few real milliseconds are minutes. Copies of a rung this close are drawn in one column. */
const SAME_RUNG_MS = 10 * MINUTE_MS;

/** When a rung of a copy falls, as it is drawn. */
export type RungTime = (copy: EventCopy, rung: number | null, at: string) => number;

const rungsOf = ({ attempts, planned_attempts, attempt_count }: EventCopy) => [
  ...attempts,
  ...planned_attempts.map((at, index) => ({ at, rung: attempt_count + index + 1 })),
];

/** A hold or a delay really does put a copy out of step, and has to show. */
const isInStep = ({ spans }: EventCopy) => !spans.some(({ kind }) => kind === "held" || kind === "delay");

export function ladderAxis(copies: EventCopy[], start: number, now: number): Axis & { rungTime: RungTime } {
  const inStep = copies.filter(isInStep).flatMap(rungsOf);
  const rungTime: RungTime = (copy, rung, at) => {
    const time = Date.parse(at);
    if (rung === null || !isInStep(copy)) return time;
    const sameRung = inStep.filter((other) => other.rung === rung).map((other) => Date.parse(other.at));
    return Math.min(
      time,
      ...[...sameRung, ...(rung === 1 ? [start] : [])].filter((other) => time - other < SAME_RUNG_MS),
    );
  };
  const times = copies.flatMap((copy) => rungsOf(copy).map(({ rung, at }) => rungTime(copy, rung, at)));
  // "Now" stretches the axis only past its end; as a stop of its own it would shift every mark as it moved.
  return { ...createAxis(start, [...times, Math.max(...times, now, start + MINUTE_MS)]), rungTime };
}

function createAxis(start: number, times: number[]): Axis {
  const stops = [start];
  const offsets = [0];
  for (const time of times.toSorted((a, b) => a - b)) {
    const gap = time - (stops.at(-1) ?? start);
    if (gap < SAME_MOMENT_MS) continue;
    stops.push(time);
    offsets.push((offsets.at(-1) ?? 0) + widthOf(gap));
  }
  const total = offsets.at(-1) || 1;
  return {
    stops,
    place(time) {
      const index = Math.max(
        0,
        stops.findLastIndex((stop) => stop <= time),
      );
      const [from = start, to] = stops.slice(index);
      const [left = 0, right = left] = offsets.slice(index);
      const share = to === undefined || time - from < SAME_MOMENT_MS ? 0 : (time - from) / (to - from);
      return (left + share * (right - left)) / total;
    },
  };
}

const CHARACTER_PX = 8;
const LABEL_GAP_PX = 8;

/** With the space after it. */
export const widthOfLabel = (text: string) => text.length * CHARACTER_PX + LABEL_GAP_PX;

/** The labels that have room: the last, and from the left as many as fit. `x` is a label's middle, in pixels. */
export function withRoom<Label extends { x: number; text: string }>(labels: Label[]): Label[] {
  const areApart = (left: Label, right: Label) =>
    right.x - left.x >= ((left.text.length + right.text.length) * CHARACTER_PX) / 2 + LABEL_GAP_PX;
  const last = labels.at(-1);
  const kept: Label[] = [];
  for (const label of labels) {
    const previous = kept.at(-1);
    if (label === last || ((!previous || areApart(previous, label)) && last && areApart(label, last))) kept.push(label);
  }
  return kept;
}

/** The width in pixels at which the two nearest stops are `gapPx` apart. */
export function leastWidth({ stops, place }: Axis, gapPx: number): number {
  const gaps = stops.slice(1).map((stop, index) => place(stop) - place(stops[index] ?? stop));
  return Math.ceil(gapPx / Math.min(1, ...gaps));
}

export const atShare = (share: number) => `${share * 100}%`;
