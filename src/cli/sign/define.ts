import { type Command, Option } from "commander";
import { command, lazy } from "../flags/definitions.ts";

export function defineSign(program: Command): void {
  command(
    program,
    "sign [file]",
    "sign a body as the gateway would, and print the headers",
    "sign event.json --secret whsec_… --curl --url localhost:3000/webhook",
  )
    .addOption(new Option("--secret <secret>", "the secret to sign with").env("HOOKLADDER_SECRET"))
    .option("--gateway <name|file>", "whose signature to make (default: kasera)")
    .option("--curl", "print a curl command that sends it")
    .option("--url <url>", "where it is to be sent (default for --curl: localhost:3000/webhook)")
    .option("--id <id>", "the event's id (default: the body's own, or a new one)")
    .option("--at <time>", "when it is signed (default: now)")
    .action(lazy(() => import("./action.ts"), "signFile"));
}
