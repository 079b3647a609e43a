import { type Command, Option } from "commander";
import { command, lazy, repeatable, withApplicationOptions } from "../flags/definitions.ts";

export function defineAudit(program: Command): void {
  const audit = command(
    program,
    "audit <url>",
    "find the bugs that real webhook handlers have",
    "audit localhost:3000/webhook --secret whsec_…",
  )
    .addOption(new Option("--secret <secret>", "the secret that the handler verifies with").env("HOOKLADDER_SECRET"))
    .option("--only <id>", "run only these checks", repeatable)
    .option("--skip <id>", "leave these checks out", repeatable)
    .option("--invariant <command>", "a shell command that succeeds when your books balance");
  withApplicationOptions(audit).action(lazy(() => import("./action.ts"), "audit"));
}
