import type { Command } from "commander";
import { group } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineAccount(program: Command): void {
  const add = group(
    program,
    ["account", "limit or suspend your account at the gateway", "account set suspended=true"],
    load,
  );
  add("show", "show its limits and states");
  add("set <key=value...>", "change some", "rate_limit=true disabled_methods=qris");
  add("restore", "go back to the config's");
}
