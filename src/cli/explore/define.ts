import type { Command } from "commander";
import { command, lazy, repeatable, withServerOptions } from "../flags/definitions.ts";

export function defineExplore(program: Command): void {
  const explore = command(
    program,
    "explore",
    "search for a sequence of events and faults that breaks your application",
    "explore --for 5m --out scenarios",
  )
    .option("--seed <number>", "draw the same schedules as an earlier search (default: a new seed)")
    .option("--runs <count>", "end after this many schedules")
    .option("--for <duration>", "end after this long (default: 1m)")
    .option("--bail", "end at the first failure")
    .option("--shrink-for <duration>", "how long each failure may be shrunk (default: 20s)")
    .option("--out <folder>", "where failures are written (default: .hookladder/found)")
    .option("--skip <name>", "leave this out of the schedules, such as kills or late-payments", repeatable)
    .option("--junit <file>", "write a JUnit report")
    .option("--html <file>", "write a page with the verdicts, and a timeline of each failure")
    .option("--app-log <file>", "write all that the application prints")
    .option("--allow-remote", "allow a public address");
  withServerOptions(explore, "a free one").action(lazy(() => import("./action.ts"), "explore"));
}
