// Each schedule gets a mix of its own, in which most features are missing and a few are heavy. An even mix would
// seldom do any one thing often enough to reach a deep state.

import { type Gateway, unpaidOutcomesOf } from "../../gateways/gateway.ts";
import { OUTCOMES, type Outcome } from "../../shared/vocabulary.ts";
import { Dice } from "../run/dice.ts";
import type { Feature } from "./features.ts";
import { isSendMove, type Move, type RequestFault, type SendMove } from "./moves.ts";

const WEIGHTS = [0, 0, 1, 3, 3, 8];
/** A start takes as long as several whole schedules. So few schedules have one, and those put more orders through it. */
const STARTS = { weights: [0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 6], moreOrders: 2, moreMoves: 4 };
const ORDER_COUNTS = [1, 1, 2, 2, 3, 4];
/** Schedules start short and grow, so that a fault which can't be shrunk is likely to be met in a short one. */
const LENGTH = { least: 4, firstMost: 8, most: 12, schedulesPerMove: 4 };
/** From within one statement to the end of a slow request. */
const KILL_MS = { sent: [0, 1, 2, 3, 5, 8, 12, 20, 35, 60, 120], answered: [0, 0, 2, 10, 40] };
const DELAYS = ["30s", "3m", "20m"];
const ADVANCES = ["1m", "10m", "1h"];

type Mix = (feature: Feature) => number;

const costsAStart = (feature: Feature) => feature === "kills" || feature === "restarts";

function drawFault(dice: Dice, mix: Mix): RequestFault | undefined {
  const when = dice.of(["sent", "sent", "answered"] as const);
  return dice.weighted<RequestFault | undefined>([
    [8, undefined],
    [mix("duplicates"), { kind: "duplicate", copies: dice.of([2, 2, 3, 5]) }],
    [mix("lost-acks"), { kind: "lost_ack" }],
    [
      mix("delays"),
      dice.of<RequestFault>([{ kind: "refuse" }, ...DELAYS.map((by) => ({ kind: "delay" as const, by }))]),
    ],
    [mix("kills"), { kind: "crash", when, afterMs: dice.of(KILL_MS[when]) }],
    [mix("api-faults"), { kind: "api", status: dice.of([500, 503, 429, undefined]) }],
  ]);
}

function drawSchedule(dice: Dice, given: Mix, gateway: Gateway, least: number): Move[] {
  const [unpaidOutcomes, methods] = [unpaidOutcomesOf(gateway), gateway.testing.methods ?? []];
  const heaviest = Math.max(given("kills"), given("restarts"));
  const length = least + (heaviest > 0 ? STARTS.moreMoves : 0);
  let startsLeft = Math.ceil(heaviest / 2);
  const mix: Mix = (feature) => (costsAStart(feature) && startsLeft === 0 ? 0 : given(feature));
  const histories = Array.from(
    { length: dice.of(ORDER_COUNTS) + (heaviest > 0 ? STARTS.moreOrders : 0) },
    (): Outcome[] => [],
  );
  const moves: Move[] = [];
  const trouble = { isDown: false, isBroken: false };
  // A short mix can run out of things to do.
  for (let draws = 0; moves.length < length && draws < 3 * length; draws++) {
    const order = dice.between(0, histories.length - 1);
    const history = histories[order] ?? [];
    const [isNew, isPaid] = [history.length === 0, history.includes("succeeded")];
    const [fault, isHurried] = [drawFault(dice, mix), dice.between(1, 10) <= mix("overlaps")];
    const method = mix("methods") > 0 && dice.between(1, 10) <= mix("methods") ? dice.of(methods) : undefined;
    const hitsFirst = gateway.testing.hasSeveralEvents && dice.between(1, 3) === 1;
    const sending = (what: SendMove["do"], outcome: Outcome): Move => ({
      do: what,
      order,
      outcome,
      method,
      fault,
      hitsFirst,
      isHurried,
    });
    const [unpaid, told] = [
      dice.of(unpaidOutcomes.length > 0 ? unpaidOutcomes : OUTCOMES),
      dice.of(isNew ? OUTCOMES : history),
    ];
    const when = (condition: boolean, weight: number) => (condition ? weight : 0);
    const move = dice.weighted<Move | undefined>([
      [1, undefined],
      [when(isNew, 4), sending("end", "succeeded")],
      [when(isNew, 2 * Math.max(mix("lapses"), mix("late-payments"), mix("second-attempts"))), sending("end", unpaid)],
      [when(!isNew && !isPaid, 2 * mix("late-payments")), sending("end", "succeeded")],
      [
        when(!isNew, mix("second-attempts")),
        sending("again", isPaid ? unpaid : dice.of([unpaid, "succeeded", "succeeded"])),
      ],
      [when(!isNew && !trouble.isDown, mix("resends")), sending("resend", told)],
      [when(!isNew && !trouble.isDown, mix("new-ids")), sending("reissue", told)],
      [when(isPaid && !trouble.isDown, mix("refunds")), { do: "refund", order }],
      [when(!trouble.isDown && !trouble.isBroken, Math.min(mix("returns"), 3)), { do: "return", order }],
      [when(moves.length > 0, trouble.isBroken ? 5 : 1), { do: "advance", by: dice.of(ADVANCES) }],
      [when(moves.length > 1 && !trouble.isDown, (trouble.isBroken ? 3 : 1) * mix("kills")), { do: "kill" }],
      [
        when(moves.length > 1 && !trouble.isDown && moves.at(-1)?.do !== "restart", 2 * mix("restarts")),
        { do: "restart" },
      ],
      [when(!trouble.isDown && !trouble.isBroken, mix("outages")), { do: "break" }],
      [trouble.isDown ? 16 : when(trouble.isBroken && moves.at(-1)?.do !== "break", 4), { do: "recover" }],
    ]);
    if (!move) continue;
    moves.push(move);
    if (move.do === "end" || move.do === "again") history.push(move.outcome);
    trouble.isBroken = move.do === "break" || (trouble.isBroken && move.do !== "recover");
    const kills = move.do === "kill" || (isSendMove(move) && fault?.kind === "crash" && !trouble.isDown);
    trouble.isDown = kills || (trouble.isDown && move.do !== "recover");
    if (kills || move.do === "restart") startsLeft--;
  }
  // An order that nobody pays shows an effect that lands on the wrong one.
  if (dice.between(1, 4) === 1) moves.splice(dice.between(0, moves.length), 0, { do: "open", order: histories.length });
  return moves;
}

/** The same seed, gateway and features give the same schedules. */
export function* schedules(seed: number, gateway: Gateway, usable: Feature[]): Generator<Move[], never> {
  const dice = new Dice(seed);
  for (let count = 0; ; ) {
    const weights = new Map(
      usable.map((feature) => [feature, dice.of(costsAStart(feature) ? STARTS.weights : WEIGHTS)]),
    );
    const most = Math.min(LENGTH.most, LENGTH.firstMost + Math.floor(count / LENGTH.schedulesPerMove));
    const moves = drawSchedule(dice, (feature) => weights.get(feature) ?? 0, gateway, dice.between(LENGTH.least, most));
    if (!moves.some(isSendMove)) continue;
    count++;
    yield moves;
  }
}
