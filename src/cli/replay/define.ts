import { type Command, Option } from "commander";
import { command, lazy } from "../flags/definitions.ts";

export function defineReplay(program: Command): void {
  command(
    program,
    "replay [capture]",
    "send a captured webhook to your handler, byte for byte",
    "replay request.txt --to localhost:3000/webhook --secret whsec_…",
  )
    .requiredOption("--to <url>", "your handler")
    .addOption(new Option("--secret <secret>", "sign it afresh with this").env("HOOKLADDER_SECRET"))
    .option("--gateway <name|file>", "whose request it is (default: as its headers say)")
    .option("--request <n>", "which of a HAR file's requests")
    .option("--copies <n>", "send this many at the same moment (default: 1)")
    .option("--deadline <duration>", "how long the handler has to answer (default: the gateway's)")
    .option("--allow-remote", "allow a public address")
    .action(lazy(() => import("./action.ts"), "replay"));
}
