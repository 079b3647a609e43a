import type { Command } from "commander";
import { group, modeOption, repeatable, withPaging } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineSubscriptions(program: Command): void {
  const add = group(
    program,
    ["subscriptions", "make subscriptions, and renew, fail, change or cancel them", "subscriptions create"],
    load,
  );
  add("create [price]", "have a buyer subscribe, by default to the first recurring price", "team --trial-days 14")
    .option("--quantity <n>", "default: 1")
    .option("--trial-days <n>", "start with a free trial")
    .option("--customer-id <id>", "a customer that exists (default: a new one)")
    .option("--email <email>", "the new customer's")
    .option("--external-id <id>", "the checkout's reference, such as your user's id")
    .option("--metadata <key=value>", "for the checkout and the subscription", repeatable)
    .option("--card <number>", "a test card")
    .addOption(modeOption());
  withPaging(
    add("list", "list subscriptions, newest first", "--status past_due")
      .option("--status <status>", "such as active, past_due or canceled")
      .option("--customer-id <id>", "only this customer's"),
  ).addOption(modeOption());
  const onOne = (
    name: "show" | "renew" | "fail-next" | "pay" | "change" | "cancel" | "resume",
    does: string,
    example = "",
  ) => add(`${name} [id]`, `${does} (default: the newest)`, example).addOption(modeOption());
  onOne("show", "print one, with its invoices");
  onOne("renew", "move the clock until one has been renewed and charged");
  onOne("fail-next", "have the bank decline one's next renewal", "--times 1").option(
    "--times <n>",
    "tries that fail (default: all)",
  );
  onOne("pay", "have the buyer pay what one owes");
  onOne("change", "change one's price or quantity", "--price firm")
    .option("--price <price>", "its id or its lookup key")
    .option("--quantity <n>", "a new quantity")
    .option("--proration <how>", "create_prorations, always_invoice or none (default: create_prorations)");
  onOne("cancel", "cancel one", "--at-period-end").option("--at-period-end", "at the end of what is paid for, not now");
  onOne("resume", "undo one's cancel that is still to come, or end its pause");
}
