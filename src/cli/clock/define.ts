import type { Command } from "commander";
import { group, lazy, remoteCommand } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineClock(program: Command): void {
  const clock = group(program, "clock", "read or move the simulated clock", "clock advance 34h");
  remoteCommand(clock, "show", "print the time, the speed and what is next", "clock", true).action(lazy(load, "show"));
  remoteCommand(clock, "advance <duration...>", "move time on, sending all that falls due", "clock advance 6h").action(
    lazy(load, "advance"),
  );
  remoteCommand(clock, "next", "go to the next due time", "clock next").action(lazy(load, "next"));
  remoteCommand(clock, "drain", "advance until every delivery is final or held", "clock drain").action(
    lazy(load, "drain"),
  );
  remoteCommand(clock, "speed <n>", "0 is paused, 1 real time, 3600 an hour a second", "clock speed 3600").action(
    lazy(load, "speed"),
  );

  remoteCommand(program, "reset", "clear payments, log and faults; endpoints and secrets stay", "reset").action(
    lazy(load, "reset"),
  );
}
