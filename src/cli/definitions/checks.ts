import { type Command, Option } from "commander";
import { command, lazy, repeatable, withServerOptions } from "./shared.ts";

const withApplicationOptions = (definition: Command) =>
  withServerOptions(
    definition
      .option("--new-order <command>", "a shell command that makes one unpaid order in your application")
      .option("--probe <command>", "a shell command that prints how many times $HOOKLADDER_EXTERNAL_ID was fulfilled")
      .option("--settle <duration>", "how long a probe's count has to hold (default: 2s)")
      .option("--wait <duration>", "how long your application may take to start listening")
      .option("--strict", "also fail on what couldn't be checked")
      .option("--junit <file>", "write a JUnit report"),
    "a free one",
  );

export function defineChecks(program: Command): void {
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
  withApplicationOptions(audit).action(lazy(() => import("../commands/audit.ts"), "audit"));

  const run = command(
    program,
    "run <scenarios...>",
    "run scenario files, folders, builtin:all or builtin:handler",
    "run builtin:handler --target shop=localhost:3000/webhook --secret shop=whsec_…",
  )
    .option("--target <name=url>", "send an endpoint's webhooks to a real handler", repeatable)
    .option("--secret <name=secret>", "that handler's secret (env: HOOKLADDER_SECRET)", repeatable)
    .option("--allow-exec", "let exec steps run their shell commands");
  withApplicationOptions(run).action(lazy(() => import("../commands/run.ts"), "run"));
}
