import type { Command } from "commander";
import { group, modeFilterOption, withPaging } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineRefunds(program: Command): void {
  const add = group(program, ["refunds", "make and see refunds, and make them go wrong", "refunds list"], load);
  withPaging(
    add("list", "list refunds, newest first", "--status pending")
      .option("--status <status>", "pending, succeeded or failed")
      .option("--payment-id <id>", "only this payment's"),
  ).addOption(modeFilterOption());
  add("create [payment]", "refund a paid payment, by default the newest", "--amount 1000").option(
    "--amount <amount>",
    "default: all that is left",
  );
  add("next <answer>", "make the next refund refused or unresolved, or succeeded again", "unresolved");
  add("resolve <status> [id]", "end a pending refund, by default the newest, as succeeded or failed", "failed");
}
