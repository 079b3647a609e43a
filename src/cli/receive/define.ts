import { type Command, Option } from "commander";
import { command, lazy, logFormatOption } from "../flags/definitions.ts";

export function defineReceive(program: Command): void {
  command(
    program,
    "receive",
    "start the reference receiver, a correct handler to learn from",
    "receive --secret whsec_… --port 3000",
  )
    .addOption(new Option("--secret <secret>", "the endpoint's secret").env("HOOKLADDER_SECRET").makeOptionMandatory())
    .option("--port <port>", "its port on 127.0.0.1", "3000")
    .option("--db <file>", "where it keeps events", ":memory:")
    .option("--mode <mode>", "that of the orders that it makes: test or live", "test")
    .option("--fulfil <command>", "a shell command to run for each paid order; tried again when it fails")
    .addOption(logFormatOption())
    .action(lazy(() => import("./action.ts"), "receive"));
}
