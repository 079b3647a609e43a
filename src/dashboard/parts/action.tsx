import type { ComponentChildren } from "preact";
import { useRunning } from "./running.ts";

interface ActionProps {
  /** Text that it resolves with is announced. */
  run(): unknown;
  disabled?: boolean;
  children: ComponentChildren;
}

/** A button that calls the simulator. It is never really disabled, so it keeps the focus. */
export function Action({ run, disabled, children }: ActionProps) {
  const { start, attributes } = useRunning();
  return (
    <button
      type="button"
      {...attributes}
      {...(disabled && { class: "off", "aria-disabled": true })}
      onClick={() => disabled || start(run)}
    >
      {children}
    </button>
  );
}
