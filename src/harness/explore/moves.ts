// A schedule is a list of moves. Any part of one is a schedule too, since a move that makes no sense is left out when
// the steps are written.
import type { Outcome } from "../../shared/vocabulary.ts";

/** What goes wrong with the first request of a move. */
export type RequestFault =
  | { kind: "duplicate"; copies: number }
  | { kind: "lost_ack" }
  | { kind: "refuse" }
  | { kind: "delay"; by: string }
  | { kind: "crash"; when: "sent" | "answered"; afterMs: number }
  | { kind: "api"; status?: number };

export interface SendMove {
  /** `end` ends the order's payment. `again` ends another payment for the same order. */
  do: "end" | "again" | "resend" | "reissue";
  order: number;
  outcome: Outcome;
  method?: string;
  fault?: RequestFault;
  /** Of several events, the fault hits the first, and not the one that tells of the outcome. */
  hitsFirst?: boolean;
  /** The next move begins before this one is answered. */
  isHurried?: boolean;
}

export type Move =
  | SendMove
  | { do: "open" | "refund" | "return"; order: number }
  | { do: "advance"; by: string }
  | { do: "kill" | "restart" | "break" | "recover" | "heal" };

export const isSendMove = (move: Move | undefined): move is SendMove => move !== undefined && "outcome" in move;

export const ordersOf = (moves: Move[]) => [...new Set(moves.flatMap((move) => ("order" in move ? [move.order] : [])))];

export const renumbered = (moves: Move[], numberOf: (order: number) => number): Move[] =>
  moves.map((move) => ("order" in move ? { ...move, order: numberOf(move.order) } : move));

/** One schedule after another, with no order in common. */
export function joined(schedules: Move[][]): Move[] {
  const span = Math.max(0, ...schedules.flatMap(ordersOf)) + 1;
  return schedules.flatMap((moves, index): Move[] => [
    ...(index > 0 ? [{ do: "heal" } as const] : []),
    ...renumbered(moves, (order) => order + index * span),
  ]);
}

/** Whether what it does to the application depends on how quick that is. */
export const hasTiming = (moves: Move[]) =>
  moves.some(
    (move) =>
      move.do === "kill" ||
      (isSendMove(move) && (move.isHurried || move.fault?.kind === "crash" || move.fault?.kind === "duplicate")),
  );

/** Whether it can cut the application's work short. */
export const disturbs = (move: Move) =>
  ["kill", "restart", "break"].includes(move.do) || (isSendMove(move) && move.fault?.kind === "crash");
