import type { Command } from "commander";
import { command, lazy } from "../flags/definitions.ts";

export function defineGateways(program: Command): void {
  command(program, "gateways", "list the gateways that can be played, or check a profile", "gateways partner.yaml")
    .argument("[gateway]", "a name, or a profile's path: print its facts")
    .action(lazy(() => import("./action.ts"), "gateways"));
}
