import type { Command } from "commander";
import { command, lazy } from "../flags/definitions.ts";

export function defineInit(program: Command): void {
  command(program, "init", "write hookladder.yaml for the project in this folder", "init")
    .option("--gateway <name|file>", "its gateway (default: the one whose library it depends on)")
    .action(lazy(() => import("./action.ts"), "init"));
}
