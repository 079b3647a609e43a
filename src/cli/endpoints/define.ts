import type { Command } from "commander";
import { group, lazy, modeFilterOption, modeOption, remoteCommand } from "../flags/definitions.ts";

const load = () => import("./action.ts");
const EVENTS = ["--events <types>", "comma-separated types of the gateway's events"] as const;

export function defineEndpoints(program: Command): void {
  const endpoints = group(
    program,
    "endpoints",
    "manage where webhooks go",
    "endpoints add ledger localhost:4000/hooks",
  );
  const onOne = (usage: string, description: string, example: string) =>
    remoteCommand(endpoints, usage, description, `endpoints ${example}`).addOption(modeOption());

  onOne("add <name> [url]", "add an endpoint; without a URL, just to get its secret", "add ledger localhost:4000/hooks")
    .option("--secret <secret>", "its secret (default: a new one)")
    .option(...EVENTS)
    .action(lazy(load, "add"));
  remoteCommand(endpoints, "list", "list endpoints", "endpoints list --mode live")
    .addOption(modeFilterOption())
    .action(lazy(load, "list"));
  onOne("update <endpoint>", "change its name, URL or event types", "update ledger --url localhost:4001/hooks")
    .option("--name <name>", "a new name")
    .option("--url <url>", "a new URL")
    .option(...EVENTS)
    .action(lazy(load, "update"));
  onOne("disable <endpoint>", "hold its events, spending no attempts", "disable ledger").action(lazy(load, "disable"));
  onOne("enable <endpoint>", "send what was held", "enable ledger").action(lazy(load, "enable"));
  onOne("rotate <endpoint>", "replace its secret; both sign for the gateway's grace", "rotate ledger")
    .option("--secret <secret>", "the new secret (default: a random one)")
    .action(lazy(load, "rotate"));
  onOne("secret <endpoint>", "print its secret", "secret ledger").action(lazy(load, "secret"));
  onOne("ping <endpoint>", "send the gateway's ping; exit 1 unless it answers 2xx", "ping ledger").action(
    lazy(load, "ping"),
  );
  onOne("remove <endpoint>", "remove it; its unfinished deliveries fail", "remove ledger").action(lazy(load, "remove"));
}
