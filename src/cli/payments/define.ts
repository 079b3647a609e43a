import type { Command } from "commander";
import { group, modeFilterOption, withPaging } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function definePayments(program: Command): void {
  const add = group(
    program,
    ["payments", "see the payments, also those that your application made", "payments list --status pending"],
    load,
  );
  withPaging(
    add("list", "list payments, newest first", "--status pending")
      .option("--status <status>", "pending, succeeded, expired or failed")
      .option("--external-id <id>", "your order's id"),
  ).addOption(modeFilterOption());
  add("cancel <id>", "cancel a pending payment, which sends no event", "payreq_…");
}
