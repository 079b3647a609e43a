import type { Command } from "commander";
import { group, modeFilterOption, modeOption } from "../flags/definitions.ts";

const load = () => import("./action.ts");
const EVENTS = ["--events <types>", "comma-separated types of the gateway's events"] as const;

export function defineEndpoints(program: Command): void {
  const add = group(
    program,
    ["endpoints", "manage where webhooks go", "endpoints add ledger localhost:4000/hooks"],
    load,
  );
  const onOne: typeof add = (...definition) => add(...definition).addOption(modeOption());

  onOne("add <name> [url]", "add an endpoint; without a URL, just to get its secret", "ledger localhost:4000/hooks")
    .option("--secret <secret>", "its secret (default: a new one)")
    .option("--api-version <version>", "the version that its events are written in (default: the account's)")
    .option(...EVENTS);
  add("list", "list endpoints", "--mode live").addOption(modeFilterOption());
  onOne("update <endpoint>", "change its name, URL or event types", "ledger --url localhost:4001/hooks")
    .option("--name <name>", "a new name")
    .option("--url <url>", "a new URL")
    .option(...EVENTS);
  onOne("disable <endpoint>", "hold its events, spending no attempts", "ledger");
  onOne("enable <endpoint>", "send what was held", "ledger");
  onOne("rotate <endpoint>", "replace its secret; both sign for the gateway's grace", "ledger").option(
    "--secret <secret>",
    "the new secret (default: a random one)",
  );
  onOne("secret <endpoint>", "print its secret", "ledger");
  onOne("ping <endpoint>", "send the gateway's ping; exit 1 unless it answers 2xx", "ledger");
  onOne("remove <endpoint>", "remove it; its unfinished deliveries fail", "ledger");
}
