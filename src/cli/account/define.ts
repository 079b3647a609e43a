import type { Command } from "commander";
import { group, lazy, remoteCommand } from "../flags/definitions.ts";

const load = () => import("./action.ts");

export function defineAccount(program: Command): void {
  const account = group(
    program,
    "account",
    "limit or suspend your account at the gateway",
    "account set suspended=true",
  );
  remoteCommand(account, "show", "show its limits and states", "account show").action(lazy(load, "show"));
  remoteCommand(
    account,
    "set <key=value...>",
    "change some",
    "account set rate_limit=true disabled_methods=qris",
  ).action(lazy(load, "set"));
  remoteCommand(account, "restore", "go back to the config's", "account restore").action(lazy(load, "restore"));
}
