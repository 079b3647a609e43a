import type { Command } from "commander";
import { group, lazy, modeFilterOption, modeOption, remoteCommand, repeatable } from "./shared.ts";

export function definePayments(program: Command): void {
  remoteCommand(
    program,
    "pay [payment-id]",
    "make a payment, or settle a pending one, and show how each endpoint answered",
    "pay --amount 150.000 --external-id order-1001",
  )
    .option("--latest", "settle the newest pending payment")
    .option("--amount <rupiah>", "150000, 150.000 or Rp150.000 (default: 150000)")
    .option("--external-id <id>", "your order's id")
    .option("--merchant-ref <ref>", "your reference, such as an invoice number")
    .option("--outcome <outcome>", "succeeded, expired or failed (default: succeeded)")
    .option("--count <n>", "make this many payments")
    .option("--set <path=value>", "change the payload, as data.amount=1; path:=JSON sets any JSON value", repeatable)
    .option("--no-wait", "don't wait for the answers")
    .addOption(modeOption())
    .action(lazy(() => import("../commands/pay.ts"), "pay"));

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
    .action(lazy(() => import("../commands/payments.ts"), "list"));
}
