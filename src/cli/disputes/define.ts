import type { Command } from "commander";
import { group } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineDisputes(program: Command): void {
  const add = group(program, ["disputes", "have a buyer's bank take a payment back", "disputes open"], load);
  add("open [payment]", "dispute a paid payment, by default the newest", "cs_test_…");
  add("resolve <status> [payment]", "end an open dispute, by default the newest, as won or lost", "lost");
}
