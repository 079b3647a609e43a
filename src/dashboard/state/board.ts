import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Client } from "../../control/client/client.ts";
import type { Snapshot } from "./load.ts";
import type { View } from "./view.ts";

/** What every part of the page works with. */
export interface Board extends Snapshot {
  client: Client;
  /** What was asked for. `loadedFor` is what has come so far. */
  view: View;
  go(changes: Partial<View>): void;
  /** The simulated time that the server last told. The page never reckons one itself. */
  now: number;
  hasToken: boolean;
}

export const BoardContext = createContext<Board | undefined>(undefined);

export function useBoard(): Board {
  const board = useContext(BoardContext);
  if (!board) throw new Error("useBoard needs a BoardContext.");
  return board;
}
