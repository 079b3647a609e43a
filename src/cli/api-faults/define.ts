import type { Command } from "commander";
import { API_FAULT_KINDS } from "../../shared/vocabulary.ts";
import { group } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineApiFaults(program: Command): void {
  const add = group(
    program,
    ["api-faults", "break the gateway's payment API", "api-faults add status --times 3"],
    load,
  );
  add("add <kind>", `start a fault: ${API_FAULT_KINDS.join(", ")}`, "refuse --for 1h")
    .option("--for <duration>", "how long it lasts in simulated time (default: until cleared)")
    .option("--times <n>", "how many calls it touches")
    .option("--status <code>", "for status: the answer (default: 503)");
  add("list", "show the fault in force");
  add("clear", "clear it");
}
