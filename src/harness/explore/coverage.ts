import { isSendMove, ordersOf } from "./moves.ts";
import type { Coverage } from "./result.ts";
import { PAID_LATE, type Script } from "./script.ts";

export const noCoverage = (): Coverage => ({
  schedules: 0,
  orders: 0,
  kills: 0,
  restarts: 0,
  duplicates: 0,
  delays: 0,
  late_payments: 0,
  outages: 0,
  api_faults: 0,
  refunds: 0,
  returns: 0,
});

export function cover(covered: Coverage, { moves, lines }: Script): void {
  covered.schedules++;
  covered.orders += ordersOf(moves).length;
  covered.late_payments += lines.filter(({ words }) => words?.startsWith(PAID_LATE)).length;
  for (const move of moves) {
    const fault = isSendMove(move) ? move.fault : undefined;
    if (move.do === "kill" || fault?.kind === "crash") covered.kills++;
    if (move.do === "refund") covered.refunds++;
    if (move.do === "return") covered.returns++;
    if (move.do === "restart") covered.restarts++;
    if (move.do === "break") covered.outages++;
    if (fault?.kind === "api") covered.api_faults++;
    if (move.do === "resend" || move.do === "reissue") covered.duplicates++;
    if (fault?.kind === "duplicate") covered.duplicates += fault.copies - 1;
    if (fault?.kind === "lost_ack") covered.duplicates++;
    if (fault?.kind === "delay" || fault?.kind === "refuse") covered.delays++;
  }
}
