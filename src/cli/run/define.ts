import type { Command } from "commander";
import { command, lazy, repeatable, withApplicationOptions } from "../flags/definitions.ts";

export function defineRun(program: Command): void {
  const run = command(
    program,
    "run <scenarios...>",
    "run scenario files, folders, builtin:all or builtin:handler",
    "run builtin:handler --target shop=localhost:3000/webhook --secret shop=whsec_…",
  )
    .option("--target <name=url>", "send an endpoint's webhooks to a real handler", repeatable)
    .option("--secret <name=secret>", "that handler's secret (env: HOOKLADDER_SECRET)", repeatable)
    .option("--allow-exec", "let exec steps run their shell commands");
  withApplicationOptions(run).action(lazy(() => import("./action.ts"), "run"));
}
