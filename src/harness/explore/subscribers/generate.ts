// Draws subscribers' histories, each move with a way for its events to arrive.

import type { SubscriberTesting } from "../../../gateways/model/subscribers.ts";
import { DAY_MS, HOUR_MS } from "../../../shared/time.ts";
import { Dice } from "../../run/dice.ts";
import { roughPeriodMs } from "../../run/subscribers/calendar.ts";
import {
  ALL,
  type History,
  type Move,
  type MoveName,
  type Stage,
  stageAfter,
  wait,
} from "../../run/subscribers/history.ts";
import type { Norms } from "../../run/subscribers/norms.ts";
import { GRACE_MS } from "../../verdict/access.ts";
import type { Feature } from "../features.ts";

const MOVES = { least: 2, most: 7 };
const WEIGHTS: Partial<Record<MoveName, number>> = {
  subscribe: 4,
  decline: 1,
  renew: 3,
  near_end: 2,
  fail: 3,
  recover: 3,
  pay: 3,
  give_up: 3,
  cancel_later: 2,
  cancel_on_date: 1,
  resume: 3,
  lapse: 3,
  cancel_now: 2,
  change: 2,
  change_unbilled: 1,
  wait: 1,
  again: 1,
};
/** These go by a period's end, and a second subscription may or may not have a trial. */
const TO_PERIOD_END: MoveName[] = ["renew", "near_end", "fail", "lapse"];

interface Rules {
  norms: Norms;
  testing: SubscriberTesting;
  skip: Feature[];
}

function mannerOf(dice: Dice, { testing, skip }: Rules): Omit<Move, "do"> {
  const weight = (feature: Feature, usual: number) => (skip.includes(feature) ? 0 : usual);
  return dice.weighted<Omit<Move, "do">>([
    [4, {}],
    [weight("delays", 1), { order: "reversed" }],
    [weight("delays", 2), { order: "shuffled", seed: dice.between(0, 999) }],
    [weight("overlaps", 1), { order: "together" }],
    [weight("delays", 2), { late: ALL }],
    [weight("delays", 2), { late: dice.of(testing.types.decisive) }],
    [
      weight("duplicates", 1),
      { copies: skip.includes("overlaps") ? "twice" : dice.of(["twice", "together"] as const) },
    ],
  ]);
}

function isAllowed(name: MoveName, stage: Stage, history: History, { norms, testing, skip }: Rules): boolean {
  const signups = history.filter((move) => move.do === "subscribe").length;
  if (!stageAfter(stage, name) || (name === history.at(-1)?.do && name !== "renew" && name !== "change")) return false;
  if (name === "again") return signups > 0 && !skip.includes("resends");
  if (name === "decline") return !norms.hasTrial;
  if (name === "subscribe")
    return signups < 2 && (stage === "new" || stage === "ended" || (stage === "unpaid" && testing.cancelsUnpaid));
  if (name === "pay" && stage === "unpaid") return !testing.cancelsUnpaid;
  if (name.startsWith("change")) return !norms.whyNoChange;
  if (stage === "owing" && testing.retriesMs.length === 0) return name === "give_up";
  return !(signups > 1 && norms.leadMs > 0 && TO_PERIOD_END.includes(name)) && (name !== "wait" || stage !== "new");
}

function draw(dice: Dice, rules: Rules): History {
  const history: History = [];
  const shortMs = Math.min(roughPeriodMs(rules.norms), rules.norms.leadMs || Infinity, 30 * DAY_MS) / 40;
  let stage: Stage = "new";
  for (let left = dice.between(MOVES.least, MOVES.most); left > 0; left--) {
    const from: Stage = stage;
    const allowed: [MoveName, number][] = (Object.entries(WEIGHTS) as [MoveName, number][]).filter(([name]) =>
      isAllowed(name, from, history, rules),
    );
    if (allowed.length === 0) break;
    const name: MoveName = dice.weighted(allowed.map(([each, weight]) => [weight, each]));
    const manner =
      name === "again"
        ? { order: dice.of(["reversed", "shuffled"] as const) }
        : name === "near_end"
          ? {}
          : mannerOf(dice, rules);
    history.push(name === "wait" ? wait(dice.of([HOUR_MS, shortMs])) : { do: name, ...manner });
    stage = stageAfter(from, name) ?? from;
  }
  const isOver = stage === "ended" || stage === "unpaid";
  return [
    ...history,
    wait(
      isOver
        ? dice.weighted([
            [1, DAY_MS],
            [3, GRACE_MS + DAY_MS],
          ])
        : shortMs,
    ),
  ];
}

export function* histories(seed: number, rules: Rules): Generator<History, never> {
  const dice = new Dice(seed);
  for (;;) yield draw(dice, rules);
}
