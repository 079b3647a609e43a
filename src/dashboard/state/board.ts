import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Client } from "../../control/client/client.ts";
import type { Snapshot } from "./snapshot.ts";
import type { View } from "./view.ts";

/** What every part of the page works with. */
export interface Board extends Snapshot {
  client: Client;
  view: View;
  go(changes: Partial<View>): void;
  now: number;
  say(message: string): void;
  complain(error: unknown): void;
}

export const BoardContext = createContext<Board | undefined>(undefined);

export function useBoard(): Board {
  const board = useContext(BoardContext);
  if (!board) throw new Error("useBoard needs a BoardContext.");
  return board;
}
