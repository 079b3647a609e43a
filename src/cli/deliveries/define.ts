import type { Command } from "commander";
import { DELIVERY_STATUSES } from "../../shared/vocabulary.ts";
import { group, modeFilterOption, withPaging } from "../flags/definitions.ts";

const load = () => import("./action.ts");

const withFilters = (definition: Command) =>
  definition
    .option("--status <status>", DELIVERY_STATUSES.join(", "))
    .option("--endpoint <endpoint>", "an endpoint's name or id")
    .option("--event <id>", "an event's id")
    .option("--external-id <id>", "your order's id")
    .addOption(modeFilterOption());

export function defineDeliveries(program: Command): void {
  const add = group(
    program,
    ["deliveries", "read the delivery log, and resend", "deliveries list --status exhausted"],
    load,
  );
  withPaging(withFilters(add("list", "list deliveries, newest first", "--status retrying")));
  add("show <id>", "show a delivery's body and attempts", "dlv_1");
  add("tail", "print attempts as they happen");
  withFilters(
    add("resend [id]", "send one delivery again, or all that pass the filters", "--status exhausted --endpoint ledger"),
  );
  add("summary", "count by status, with the success rate", "--window 24h")
    .option("--window <duration>", "only deliveries created this recently")
    .addOption(modeFilterOption());
  add("prune", "delete finished deliveries by age", "--older-than 30d").requiredOption(
    "--older-than <duration>",
    "their age, in simulated time",
  );
}
