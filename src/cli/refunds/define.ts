import type { Command } from "commander";
import { group, modeFilterOption, withPaging } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineRefunds(program: Command): void {
  const add = group(
    program,
    ["refunds", "see your application's refunds, and make them go wrong", "refunds list"],
    load,
  );
  withPaging(
    add("list", "list refunds, newest first", "--status pending")
      .option("--status <status>", "pending, succeeded or failed")
      .option("--payment-id <id>", "only this payment's"),
  ).addOption(modeFilterOption());
  add("next <answer>", "make the next refund refused or unresolved, or succeeded again", "unresolved");
  add("resolve <status> [id]", "end a pending refund, by default the newest, as succeeded or failed", "failed");
}
