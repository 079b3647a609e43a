// The one way in which the page changes anything. It can't run twice, and it says how it went.

import { useContext, useRef, useState } from "preact/hooks";
import { messageOf } from "../../shared/errors.ts";
import { type Message, MessagesContext } from "../state/messages.ts";

/** The usual limit of a desktop. */
const DOUBLE_CLICK_MS = 500;
const SAME_PLACE_PX = 8;

/** `run` resolves with the text to announce, if any. A control rests until a double click would be over. */
export function useRunning() {
  const { show, refresh } = useContext(MessagesContext);
  const isTaken = useRef(false);
  const [phase, setPhase] = useState<"running" | "resting">();

  async function start(
    run: () => unknown,
    explain = (error: unknown): Message => ({ text: messageOf(error) }),
  ): Promise<void> {
    if (isTaken.current) return;
    isTaken.current = true;
    const rested = new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
    setPhase("running");
    show(undefined);
    try {
      const result = await run();
      if (typeof result === "string") show({ text: result });
    } catch (error) {
      show({ ...explain(error), isProblem: true });
    }
    refresh();
    setPhase("resting");
    await rested;
    isTaken.current = false;
    setPhase(undefined);
  }

  return { start, attributes: { "data-acts": true, "aria-busy": phase === "running", "aria-disabled": !!phase } };
}

/** An action can move another control under the pointer, where the second half of a double click would press it. */
export function ignoreSecondClicks(): void {
  let last: { click: MouseEvent; control: Element } | undefined;
  const onClick = (click: MouseEvent) => {
    const control = (click.target as Element).closest("button, a");
    if (!control || click.detail === 0) return;
    const isSecond =
      last &&
      click.timeStamp - last.click.timeStamp < DOUBLE_CLICK_MS &&
      Math.hypot(click.x - last.click.x, click.y - last.click.y) < SAME_PLACE_PX &&
      [control, last.control].some((each) => each.hasAttribute("data-acts"));
    if (isSecond) {
      click.preventDefault();
      click.stopPropagation();
    } else last = { click, control };
  };
  addEventListener("click", onClick, true);
  addEventListener("input", () => {
    last = undefined;
  });
  addEventListener("keydown", (key) => key.key === "Enter" && key.repeat && key.preventDefault());
}
