import type { Command } from "commander";
import { DELIVERY_STATUSES } from "../../shared/vocabulary.ts";
import { group, lazy, modeFilterOption, remoteCommand } from "../flags/definitions.ts";

const load = () => import("./action.ts");

const withFilters = (definition: Command) =>
  definition
    .option("--status <status>", DELIVERY_STATUSES.join(", "))
    .option("--endpoint <endpoint>", "an endpoint's name or id")
    .option("--event <id>", "an event's id")
    .option("--external-id <id>", "your order's id")
    .addOption(modeFilterOption());

export function defineDeliveries(program: Command): void {
  const deliveries = group(
    program,
    "deliveries",
    "read the delivery log, and resend",
    "deliveries list --status exhausted",
  );
  withFilters(remoteCommand(deliveries, "list", "list deliveries, newest first", "deliveries list --status retrying"))
    .option("--limit <n>", "rows on a page (default: 20)")
    .option("--starting-after <id>", "the last id of the page before")
    .action(lazy(load, "list"));
  remoteCommand(deliveries, "show <id>", "show a delivery's body and attempts", "deliveries show dlv_1").action(
    lazy(load, "show"),
  );
  remoteCommand(deliveries, "tail", "print attempts as they happen", "deliveries tail").action(lazy(load, "tail"));
  withFilters(
    remoteCommand(
      deliveries,
      "resend [id]",
      "send one delivery again, or all that pass the filters",
      "deliveries resend --status exhausted --endpoint ledger",
    ),
  ).action(lazy(load, "resend"));
  remoteCommand(deliveries, "summary", "count by status, with the success rate", "deliveries summary --window 24h")
    .option("--window <duration>", "only deliveries created this recently")
    .addOption(modeFilterOption())
    .action(lazy(load, "summary"));
  remoteCommand(deliveries, "prune", "delete finished deliveries by age", "deliveries prune --older-than 30d")
    .requiredOption("--older-than <duration>", "their age, in simulated time")
    .action(lazy(load, "prune"));
}
