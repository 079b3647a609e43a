import type { Command } from "commander";
import { command, lazy, repeatable, withServerOptions } from "../flags/definitions.ts";

export function defineTest(program: Command): void {
  const test = command(
    program,
    "test [files...]",
    "start your application, and try to make it lose, forge or double a payment",
    "test --strict --junit webhooks.xml",
  )
    .option("--only <id>", "run only these checks", repeatable)
    .option("--skip <id>", "leave these checks out", repeatable)
    .option("--thorough", "kill it many more times, and search for longer")
    .option("--verbose", "list every check, and each failure that follows from another")
    .option("--strict", "also fail on warnings, and on what wasn't tried")
    .option("--junit <file>", "write a JUnit report")
    .option("--html <file>", "write a page with the verdicts, and a timeline of each failure")
    .option("--app-log <file>", "write all that the application prints")
    .option("--allow-exec", "let the files that are named here run shell commands")
    .option("--allow-remote", "allow a public address");
  withServerOptions(test, "a free one").action(lazy(() => import("./action.ts"), "test"));
}
