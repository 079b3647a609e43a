import { closest, distance } from "fastest-levenshtein";

/** The known word that `word` is probably a slip for. */
export function likelySpelling(word: string, known: readonly string[], mostEdits?: number): string | undefined {
  if (known.length === 0) return undefined;
  const typed = word.toLowerCase();
  const lowered = known.map((each) => each.toLowerCase());
  const nearest = closest(typed, lowered);
  const isNear = distance(typed, nearest) <= (mostEdits ?? Math.max(2, nearest.length / 3));
  return isNear ? known[lowered.indexOf(nearest)] : undefined;
}

/** What to add after naming an unknown word: its likely spelling, or else the choices. */
export function spellingHint(word: string, known: readonly string[]): string {
  if (known.length === 0) return "none is defined";
  const likely = likelySpelling(word, known);
  return likely ? `did you mean "${likely}"?` : `expected one of: ${known.join(", ")}`;
}
