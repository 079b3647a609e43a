import type { Command } from "commander";
import { command, lazy, repeatable } from "../flags/definitions.ts";

export function defineVerify(program: Command): void {
  command(
    program,
    "verify [capture]",
    "say why a captured webhook fails its signature check",
    "verify request.txt --secret whsec_…",
  )
    .option("--secret <secret>", "a secret to try; may be repeated (default: HOOKLADDER_SECRET)", repeatable)
    .option("--gateway <name|file>", "whose request it is (default: as its headers say)")
    .option("--request <n>", "which of a HAR file's requests")
    .option("--at <time>", "when your handler got it, to judge its age too")
    .option("--url <url>", "the URL that it was sent to, for a gateway that signs that")
    .action(lazy(() => import("./action.ts"), "verify"));
}
