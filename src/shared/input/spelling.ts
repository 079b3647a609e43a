import { closest, distance } from "fastest-levenshtein";

/** What to add after naming an unknown word: its likely spelling, or else the choices. */
export function spellingHint(word: string, known: readonly string[]): string {
  if (known.length === 0) return "none is defined";
  const typed = word.toLowerCase();
  const nearest = closest(typed, known);
  const isNear = distance(typed, nearest.toLowerCase()) <= Math.max(2, nearest.length / 3);
  return isNear ? `did you mean "${nearest}"?` : `expected one of: ${known.join(", ")}`;
}
