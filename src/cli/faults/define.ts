import type { Command } from "commander";
import { FAULT_KINDS } from "../../shared/vocabulary.ts";
import { group, modeFilterOption, modeOption } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineFaults(program: Command): void {
  const add = group(program, ["faults", "break the way to an endpoint", "faults add ledger refuse --for 6h"], load);
  add("add <endpoint> <kind>", `start a fault: ${FAULT_KINDS.join(", ")}`, "ledger refuse --for 6h")
    .option("--for <duration>", "how long it lasts in simulated time (default: until cleared)")
    .option("--times <n>", "how many attempts it touches")
    .option("--event <type>", "touch only events of this type")
    .option("--status <code>", "for status: the answer (default: 503)")
    .option("--copies <n>", "for duplicate: copies in all (default: 2)")
    .option("--by <duration>", "for delay: how late")
    .addOption(modeOption());
  add("list [endpoint]", "list the faults in force").addOption(modeFilterOption());
  add("clear [endpoint]", "clear one endpoint's fault, or all", "ledger").addOption(modeFilterOption());
}
