import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useBoard } from "../state/board.ts";

interface ActionProps {
  /** Text that it resolves with is announced. */
  run(): Promise<unknown>;
  onProblem?(error: unknown): void;
  disabled?: boolean;
  children: ComponentChildren;
}

/** A button that calls the simulator. While it waits it stays focusable, so the keyboard keeps its place. */
export function Action({ run, onProblem, disabled, children }: ActionProps) {
  const { say, complain } = useBoard();
  const [isBusy, setIsBusy] = useState(false);
  async function onClick(): Promise<void> {
    if (isBusy || disabled) return;
    setIsBusy(true);
    await run().then((result) => typeof result === "string" && say(result), onProblem ?? complain);
    setIsBusy(false);
  }
  return (
    <button type="button" aria-busy={isBusy} aria-disabled={disabled} onClick={onClick}>
      {children}
    </button>
  );
}
