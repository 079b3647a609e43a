import type { Command } from "commander";
import { group, lazy, modeFilterOption, remoteCommand } from "../flags/definitions.ts";

export function definePayments(program: Command): void {
  const payments = group(
    program,
    "payments",
    "see the payments, also those that your application made",
    "payments list --status pending",
  );
  remoteCommand(payments, "list", "list payments, newest first", "payments list --status pending")
    .option("--status <status>", "pending, succeeded, expired or failed")
    .option("--external-id <id>", "your order's id")
    .option("--limit <n>", "rows on a page (default: 20)")
    .option("--starting-after <id>", "the last id of the page before")
    .addOption(modeFilterOption())
    .action(lazy(() => import("./action.ts"), "list"));
  remoteCommand(
    payments,
    "cancel <id>",
    "cancel a pending payment, which sends no event",
    "payments cancel payreq_…",
  ).action(lazy(() => import("./action.ts"), "cancel"));
}
