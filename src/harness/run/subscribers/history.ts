// What can happen to a subscriber, and how its events can arrive.

import * as z from "zod";
import { parseCount } from "../../../shared/input/amount.ts";
import * as field from "../../../shared/input/fields.ts";
import { exactDuration } from "../../../shared/time.ts";

export type Stage = "new" | "paying" | "leaving" | "owing" | "unpaid" | "ended" | "disputed" | "reversed";

/** Each move, the stages that it is possible in, and the stage that it leads to. */
const MOVES = {
  subscribe: { from: ["new", "ended", "leaving", "owing"], to: "paying" },
  abandon: { from: ["new"] },
  decline: { from: ["new"] },
  return: { from: ["new", "paying", "ended"] },
  renew: { from: ["paying"] },
  near_end: { from: ["paying", "leaving"] },
  fail: { from: ["paying"], to: "owing" },
  recover: { from: ["owing"], to: "paying" },
  pay: { from: ["owing", "unpaid"], to: "paying" },
  give_up: { from: ["owing"], to: "unpaid" },
  cancel_later: { from: ["paying"], to: "leaving" },
  cancel_on_date: { from: ["paying"], to: "leaving" },
  resume: { from: ["leaving"], to: "paying" },
  lapse: { from: ["leaving"], to: "ended" },
  cancel_now: { from: ["paying", "leaving", "owing"], to: "ended" },
  change: { from: ["paying"] },
  change_unbilled: { from: ["paying"] },
  refund: { from: ["paying"], to: "reversed" },
  dispute: { from: ["paying"], to: "disputed" },
  win: { from: ["disputed"], to: "reversed" },
  lose: { from: ["disputed"], to: "reversed" },
  wait: { from: ["new", "paying", "leaving", "owing", "unpaid", "ended"] },
  again: { from: ["new", "paying", "leaving", "owing", "unpaid", "ended", "reversed"] },
} satisfies Record<string, { from: Stage[]; to?: Stage }>;

export type MoveName = keyof typeof MOVES;

/** For `late`: every event of the move. */
export const ALL = "all";
const MOST_MOVES = 60;

type TypeSchema = z.ZodType<string>;

const moveSchema = (eventType: TypeSchema, typeOrAll: TypeSchema) =>
  z
    .strictObject({
      do: field.choice(Object.keys(MOVES) as [MoveName, ...MoveName[]]),
      for: field.positiveDuration.optional().describe("How long a `wait` lasts"),
      order: field.choice(["reversed", "together", "shuffled"]).optional(),
      seed: field.orText(parseCount, z.int().min(0)).optional().describe("Of a shuffle"),
      first: eventType.optional(),
      last: eventType.optional(),
      late: typeOrAll.optional().describe("A type, or all, that is held back for as long as retries last"),
      copies: field.choice(["twice", "together"]).optional(),
      without: eventType.optional().describe("A type that the endpoint doesn't get"),
    })
    .refine(
      (given) => (given.do === "wait") === (given.for !== undefined),
      "`for` goes with `wait`, and `wait` needs it",
    );

export const historySchema = (eventType: TypeSchema, typeOrAll: TypeSchema) =>
  z
    .array(
      z.preprocess((given) => (typeof given === "string" ? { do: given } : given), moveSchema(eventType, typeOrAll)),
    )
    .min(1)
    .max(MOST_MOVES)
    .superRefine((history, context) => {
      const index = firstImpossible(history);
      if (index >= 0)
        context.addIssue({
          code: "custom",
          path: [index],
          message: `${history[index]?.do} can't happen at this point of a history`,
        });
    });

export type Move = z.output<ReturnType<typeof moveSchema>> & {
  /** Its events come while the check's fault lasts. This says so in words. */
  inFault?: string;
  /** It doesn't happen, and the events that it would make are sent in this way. */
  forged?: "unsigned" | "wrong-secret" | "tampered" | "stale";
};

export type History = Move[];
export type Written = MoveName | Move;

export const historyOf = (...moves: (Written | Written[])[]): History =>
  moves.flat().map((each) => (typeof each === "string" ? { do: each } : each));

export const wait = (ms: number): Move => ({ do: "wait", for: Math.round(ms) });

/** Undefined if the move isn't possible. A subscription that was given up on may have ended, so one may come back. */
export function stageAfter(stage: Stage, name: MoveName): Stage | undefined {
  const { from, to = stage }: { from: Stage[]; to?: Stage } = MOVES[name];
  return from.includes(stage) || (stage === "unpaid" && name === "subscribe") ? to : undefined;
}

export function firstImpossible(history: { do: MoveName }[]): number {
  let stage: Stage | undefined = "new";
  return history.findIndex((each) => {
    stage &&= stageAfter(stage, each.do);
    return stage === undefined;
  });
}

/** The same life, with every event delivered once and in order. */
export const plainly = (history: History): History =>
  history.filter((each) => each.do !== "again").map((each) => ({ do: each.do, ...(each.for && { for: each.for }) }));

/** As a scenario file has it. */
export const asWritten = (history: History) =>
  history.map((each) =>
    Object.keys(each).length === 1 ? each.do : { ...each, ...(each.for && { for: exactDuration(each.for) }) },
  );
