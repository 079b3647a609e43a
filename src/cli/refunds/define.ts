import type { Command } from "commander";
import { group, lazy, modeFilterOption, remoteCommand } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineRefunds(program: Command): void {
  const refunds = group(program, "refunds", "see your application's refunds, and make them go wrong", "refunds list");
  remoteCommand(refunds, "list", "list refunds, newest first", "refunds list --status pending")
    .option("--status <status>", "pending, succeeded or failed")
    .option("--payment-id <id>", "only this payment's")
    .option("--limit <n>", "rows on a page (default: 20)")
    .option("--starting-after <id>", "the last id of the page before")
    .addOption(modeFilterOption())
    .action(lazy(load, "list"));
  remoteCommand(
    refunds,
    "next <answer>",
    "make the next refund refused or unresolved, or succeeded again",
    "refunds next unresolved",
  ).action(lazy(load, "next"));
  remoteCommand(
    refunds,
    "resolve <status> [id]",
    "end a pending refund, by default the newest, as succeeded or failed",
    "refunds resolve failed",
  ).action(lazy(load, "resolve"));
}
