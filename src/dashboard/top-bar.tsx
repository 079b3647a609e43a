import { useContext } from "preact/hooks";
import { messageOf } from "../shared/errors.ts";
import { zonedTime } from "../shared/time.ts";
import { MODES } from "../shared/vocabulary.ts";
import icon from "./icon.svg";
import { Action } from "./parts/action.tsx";
import { dueIn } from "./parts/times.ts";
import { useBoard } from "./state/board.ts";
import { MessagesContext } from "./state/messages.ts";

const SPEEDS: Record<number, string> = { 0: "Paused", 1: "Real time", 60: "1 min a second", 3600: "1 hour a second" };

function Clock() {
  const { client, clock, gateway, now } = useBoard();
  const { show, refresh } = useContext(MessagesContext);
  // Not an action: the arrow keys change it step by step, and the last step counts.
  const setSpeed = (speed: number) =>
    client.clock.setSpeed(speed).then(refresh, (error) => show({ text: messageOf(error), isProblem: true }));
  const speeds = { [clock.speed]: `${clock.speed} × real time`, ...SPEEDS };
  return (
    <section class="clock" aria-label="Clock">
      <p>
        <time>{zonedTime(now, gateway.time_zone)}</time>
        <small>{clock.next_due_at ? `Next due ${dueIn(clock.next_due_at, now)}` : "Nothing due"}</small>
      </p>
      <div class="buttons">
        <select
          aria-label="Speed"
          value={clock.speed}
          onChange={({ currentTarget }) => setSpeed(Number(currentTarget.value))}
        >
          {Object.entries(speeds).map(([speed, words]) => (
            <option key={speed} value={speed}>
              {words}
            </option>
          ))}
        </select>
        <Action run={() => client.clock.next()} disabled={!clock.next_due_at}>
          Next attempt
        </Action>
        <Action run={() => client.clock.advance("1h")}>+1h</Action>
        <Action run={() => client.clock.drain()} disabled={!clock.next_due_at}>
          Drain
        </Action>
      </div>
    </section>
  );
}

export function TopBar() {
  const { gateway, mode: shown, go } = useBoard();
  return (
    <header class="top-bar">
      <h1>
        <img src={icon} alt="" width="22" height="22" /> Hookladder <small>as {gateway.title}</small>
      </h1>
      <fieldset class="switch" aria-label="Mode">
        {MODES.map((mode) => (
          <button
            key={mode}
            type="button"
            aria-pressed={shown === mode}
            onClick={() => go({ mode, endpoint: undefined, event: undefined, after: undefined })}
          >
            {mode === "test" ? "Test" : "Live"}
          </button>
        ))}
      </fieldset>
      <Clock />
    </header>
  );
}
