import type { Command } from "commander";
import { lazy, modeOption, remoteCommand } from "../flags/definitions.ts";

export function defineExec(program: Command): void {
  remoteCommand(
    program,
    "exec <command...>",
    "run a command whose calls to the gateway reach a running simulator",
    "exec -- npm run dev",
  )
    .option("--offline", "refuse its calls to any other host but this machine")
    .addOption(modeOption())
    .action(lazy(() => import("./action.ts"), "exec"));
}
