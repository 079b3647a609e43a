// Real plays are slow and may be flaky, so the candidates that would remove the most come first.
import type { Move } from "./moves.ts";
import { isSending, ordersOf, renumbered } from "./moves.ts";
import type { Script } from "./script.ts";

function* removals(moves: Move[]): Generator<Move[]> {
  const orders = ordersOf(moves);
  if (orders.length > 1)
    for (const order of orders) yield moves.filter((move) => !("order" in move) || move.order === order);
  yield moves.filter((move) => "order" in move);
  yield moves.map((move) => (isSending(move) ? { ...move, mishap: undefined, isHurried: false } : move));
  for (const size of new Set([Math.floor(moves.length / 2), Math.floor(moves.length / 4), 2, 1])) {
    for (let end = moves.length; size > 0 && end > 0; end -= size)
      yield moves.toSpliced(Math.max(0, end - size), Math.min(size, end));
  }
}

function* simplerForms(move: Move): Generator<Move[]> {
  if (!isSending(move)) return;
  const { mishap } = move;
  if (mishap) yield [{ ...move, mishap: undefined }];
  if (move.method) yield [{ ...move, method: undefined }];
  if (move.isHurried) yield [{ ...move, isHurried: false }];
  if (mishap?.kind === "duplicate" && mishap.copies > 2) yield [{ ...move, mishap: { ...mishap, copies: 2 } }];
  if (mishap?.kind === "crash") yield [{ ...move, mishap: undefined, isHurried: false }, { do: "kill" }];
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
    if (tried.has(keyOf(script)) || !script.moves.some(isSending)) continue;
    if (isOver()) return false;
    tried.add(keyOf(script));
    if (await fails(script)) pending = candidates(script.moves);
  }
  return true;
}
