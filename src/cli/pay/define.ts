import type { Command } from "commander";
import { lazy, modeOption, remoteCommand, repeatable } from "../flags/definitions.ts";

export function definePay(program: Command): void {
  remoteCommand(
    program,
    "pay [payment-id]",
    "make a payment, or settle a pending one, and show how each endpoint answered",
    "pay --amount 150.000 --external-id order-1001",
  )
    .option("--latest", "settle the newest pending payment")
    .option("--amount <amount>", "150000, 150.000 or Rp150.000 (default: 150000)")
    .option("--currency <code>", "such as IDR or USD (default: the gateway's)")
    .option("--external-id <id>", "your order's id")
    .option("--merchant-ref <ref>", "your reference, such as an invoice number")
    .option("--outcome <outcome>", "succeeded, expired or failed (default: succeeded)")
    .option("--method <method>", "how it is paid, where the gateway has several; see `hookladder gateways NAME`")
    .option("--count <n>", "make this many payments")
    .option("--set <path=value>", "change the payload, as data.amount=1; path:=JSON sets any JSON value", repeatable)
    .option("--no-wait", "don't wait for the answers")
    .addOption(modeOption())
    .action(lazy(() => import("./action.ts"), "pay"));
}
