// Real plays are slow and may be flaky, so the candidates that would remove the most come first.
import { isSendMove, type Move, ordersOf, renumbered } from "./moves.ts";
import type { Script } from "./script.ts";

/** More than a drawn schedule has. */
const MANY_ORDERS = 7;

function* removals(moves: Move[]): Generator<Move[]> {
  const orders = ordersOf(moves);
  const keeping = (kept: number[]) => moves.filter((move) => !("order" in move) || kept.includes(move.order));
  const half = Math.floor(orders.length / 2);
  if (orders.length > MANY_ORDERS) yield* [keeping(orders.slice(0, half)), keeping(orders.slice(half))];
  if (orders.length > 1) for (const order of orders) yield keeping([order]);
  yield moves.filter((move) => "order" in move);
  yield moves.map((move) => (isSendMove(move) ? { ...move, fault: undefined, isHurried: false } : move));
  for (const size of new Set([Math.floor(moves.length / 2), Math.floor(moves.length / 4), 2, 1])) {
    for (let end = moves.length; size > 0 && end > 0; end -= size)
      yield moves.toSpliced(Math.max(0, end - size), Math.min(size, end));
  }
}

function* simplerForms(move: Move): Generator<Move[]> {
  if (!isSendMove(move)) return;
  const { fault } = move;
  if (fault) yield [{ ...move, fault: undefined }];
  if (move.method) yield [{ ...move, method: undefined }];
  if (move.isHurried) yield [{ ...move, isHurried: false }];
  if (fault?.kind === "duplicate" && fault.copies > 2) yield [{ ...move, fault: { ...fault, copies: 2 } }];
  if (fault?.kind === "crash") yield [{ ...move, fault: undefined, isHurried: false }, { do: "kill" }];
  if (move.do === "again") yield [{ ...move, do: "end" }];
  if (move.do === "reissue") yield [{ ...move, do: "resend" }];
  if (move.do === "end" && move.outcome !== "succeeded") yield [{ ...move, outcome: "succeeded" }];
}

function* candidates(moves: Move[]): Generator<Move[]> {
  yield* removals(moves);
  for (const [index, move] of moves.entries())
    for (const form of simplerForms(move)) yield moves.toSpliced(index, 1, ...form);
  const [first = 0, ...others] = ordersOf(moves);
  for (const other of others) yield renumbered(moves, (order) => (order === other ? first : order));
}

export interface Shrinking {
  scriptOf(moves: Move[]): Script;
  /** Whether the failure shows in it. */
  fails(script: Script): Promise<boolean>;
  isOver(): boolean;
}

/** Goes on until no move can go and none be simpler. False when it was stopped before that. */
export async function shrink(start: Script, { scriptOf, fails, isOver }: Shrinking): Promise<boolean> {
  const keyOf = ({ lines }: Script) => JSON.stringify(lines.map(({ step }) => step));
  const tried = new Set([keyOf(start)]);
  let pending = candidates(start.moves);
  for (let next = pending.next(); !next.done; next = pending.next()) {
    const script = scriptOf(next.value);
    if (tried.has(keyOf(script)) || !script.moves.some(isSendMove)) continue;
    if (isOver()) return false;
    tried.add(keyOf(script));
    if (await fails(script)) pending = candidates(script.moves);
  }
  return true;
}
