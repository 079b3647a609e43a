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
    .option("--break <command>", "a shell command that takes the handler's database down")
    .option("--repair <command>", "one that brings it back")
    .option("--allow-remote", "allow a public address");
  withApplicationOptions(audit).action(lazy(() => import("./action.ts"), "audit"));
}
