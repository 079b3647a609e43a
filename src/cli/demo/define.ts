import type { Command } from "commander";
import { command, lazy } from "../flags/definitions.ts";

export function defineDemo(program: Command): void {
  command(program, "demo", "play one payment through 34 hours of outages", "demo").action(
    lazy(() => import("./action.ts"), "demo"),
  );
}
