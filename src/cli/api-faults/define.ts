import type { Command } from "commander";
import { API_FAULT_KINDS } from "../../shared/vocabulary.ts";
import { group, lazy, remoteCommand } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineApiFaults(program: Command): void {
  const faults = group(program, "api-faults", "break the gateway's payment API", "api-faults add status --times 3");
  remoteCommand(faults, "add <kind>", `start a fault: ${API_FAULT_KINDS.join(", ")}`, "api-faults add refuse --for 1h")
    .option("--for <duration>", "how long it lasts in simulated time (default: until cleared)")
    .option("--times <n>", "how many calls it touches")
    .option("--status <code>", "for status: the answer (default: 503)")
    .action(lazy(load, "add"));
  remoteCommand(faults, "list", "show the fault in force", "api-faults list").action(lazy(load, "list"));
  remoteCommand(faults, "clear", "clear it", "api-faults clear").action(lazy(load, "clear"));
}
