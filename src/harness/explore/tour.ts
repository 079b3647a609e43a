// One wide schedule, for the search that every run makes. Each order has a story of its own, and all of them share two
// outages, one restart and one wait. Every story meets each of those before it, inside it and after it.

import { type Gateway, unpaidOutcomesOf } from "../../gateways/gateway.ts";
import { exactDuration, ladderLength, MINUTE_MS } from "../../shared/time.ts";
import type { Outcome } from "../../shared/vocabulary.ts";
import type { Feature } from "./features.ts";
import { isSendMove, type Move } from "./moves.ts";

/** The first outage ends with the restart. The second has none, which would mend what it leaves in memory. */
type Round = "first" | "calm" | "first outage" | "restarted" | "second outage" | "repaired";

interface Timing {
  begins: Round;
  ends: Round;
  /** Its first event arrives after the restart. */
  isDelayed?: true;
}

const TIMINGS: Timing[] = [
  { begins: "first", ends: "calm" },
  { begins: "first", ends: "calm", isDelayed: true },
  { begins: "calm", ends: "restarted" },
  { begins: "first outage", ends: "restarted" },
  { begins: "second outage", ends: "repaired" },
  { begins: "restarted", ends: "second outage" },
];
const ACROSS_THE_RESTART = TIMINGS.slice(2, 3);

interface Story {
  needs: Feature[];
  isPaidFirst: boolean;
  next(order: number, unpaid: Outcome): Move[];
  timings: Timing[];
}

const paid = (what: "end" | "again" | "resend" | "reissue") => (order: number) => [
  { do: what, order, outcome: "succeeded" as const },
];

const STORIES: Story[] = [
  { needs: [], isPaidFirst: true, next: paid("resend"), timings: TIMINGS },
  { needs: ["late-payments"], isPaidFirst: false, next: paid("end"), timings: TIMINGS },
  { needs: ["lapses"], isPaidFirst: false, next: () => [], timings: TIMINGS.slice(3, 5) },
  {
    needs: ["late-payments", "resends"],
    isPaidFirst: false,
    next: (order, outcome) => [...paid("end")(order), { do: "resend", order, outcome }],
    timings: [TIMINGS[0] as Timing, ...ACROSS_THE_RESTART],
  },
  {
    needs: ["second-attempts"],
    isPaidFirst: true,
    next: (order, outcome) => [{ do: "again", order, outcome }],
    timings: TIMINGS.slice(0, 3),
  },
  { needs: ["second-attempts"], isPaidFirst: false, next: paid("again"), timings: TIMINGS.slice(1, 3) },
  { needs: ["new-ids"], isPaidFirst: true, next: paid("reissue"), timings: ACROSS_THE_RESTART },
  {
    needs: ["refunds"],
    isPaidFirst: true,
    next: (order) => [{ do: "refund", order }, ...paid("resend")(order)],
    timings: ACROSS_THE_RESTART,
  },
  { needs: ["returns"], isPaidFirst: true, next: (order) => [{ do: "return", order }], timings: TIMINGS.slice(1, 3) },
  {
    needs: ["returns", "lapses"],
    isPaidFirst: false,
    next: (order) => [{ do: "return", order }],
    timings: ACROSS_THE_RESTART,
  },
];

/** Enough for a count of failures to reach three. */
const RETRIES_IN_OUTAGE = 2;
const DELAY_MS = 10 * MINUTE_MS;

/** Each order's next move is in the next batch. Within one, up to `atOnce` requests overlap. */
function inBatches(byOrder: Move[][], atOnce: number): Move[] {
  const depth = Math.max(0, ...byOrder.map(({ length }) => length));
  return Array.from({ length: depth }, (_, index) => byOrder.flatMap((moves) => moves[index] ?? [])).flatMap(
    (batch) => {
      const plain = batch.filter(isSendMove).filter(({ fault }) => !fault);
      return [
        ...batch.filter((move) => !plain.some((each) => each === move)),
        ...plain.map((move, index) => ({ ...move, isHurried: (index + 1) % atOnce > 0 && index < plain.length - 1 })),
      ];
    },
  );
}

export function tour(gateway: Gateway, ladderMs: readonly number[], usable: Feature[], atOnce: number): Move[] {
  const [unpaid, methods] = [unpaidOutcomesOf(gateway), usable.includes("methods") ? gateway.testing.methods : []];
  const advance = (gapsMs: readonly number[]): Move => ({
    do: "advance",
    by: exactDuration(ladderLength(gapsMs) + MINUTE_MS),
  });

  const mayResend = usable.includes("resends");
  const planned = STORIES.filter(({ needs }) => needs.every((need) => usable.includes(need)))
    .flatMap((story) => story.timings.map((timing) => ({ ...story, ...timing })))
    .flatMap(({ isPaidFirst, next, needs, begins, ends, isDelayed }, order) => {
      const ending = unpaid[order % unpaid.length] ?? "succeeded";
      const first: Move = {
        do: "end",
        order,
        outcome: isPaidFirst ? "succeeded" : ending,
        method: needs.length === 0 ? methods?.[order % methods.length] : undefined,
        fault: isDelayed && usable.includes("delays") ? { kind: "delay", by: exactDuration(DELAY_MS) } : undefined,
      };
      const later = next(order, ending).filter((move) => mayResend || move.do !== "resend");
      return [
        { round: begins, moves: [first] },
        { round: ends, moves: later },
      ];
    });
  const round = (name: Round) =>
    inBatches(
      planned.flatMap(({ round, moves }) => (round === name ? [moves] : [])),
      usable.includes("overlaps") ? atOnce : 1,
    );
  const only = (feature: Feature, move: Move) => (usable.includes(feature) ? [move] : []);
  return [
    ...round("first"),
    ...round("calm"),
    ...only("outages", { do: "break" }),
    ...round("first outage"),
    ...only("restarts", { do: "restart" }),
    { do: "recover" },
    ...round("restarted"),
    advance([Math.max(DELAY_MS, ...ladderMs.slice(0, 1))]),
    ...only("outages", { do: "break" }),
    ...round("second outage"),
    advance(ladderMs.slice(0, RETRIES_IN_OUTAGE)),
    { do: "recover" },
    ...round("repaired"),
  ];
}
