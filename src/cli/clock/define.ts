import type { Command } from "commander";
import { group, lazy, remoteCommand } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineClock(program: Command): void {
  const add = group(program, ["clock", "read or move the simulated clock", "clock advance 34h"], load);
  add("show", "print the time, the speed and what is next", "", true);
  add("advance <duration...>", "move time on, sending all that falls due", "6h");
  add("next", "go to the next due time");
  add("drain", "advance until every delivery is final or held");
  add("speed <n>", "0 is paused, 1 real time, 3600 an hour a second", "3600");

  remoteCommand(program, "reset", "clear payments, log and faults; endpoints and secrets stay", "reset").action(
    lazy(load, "reset"),
  );
}
