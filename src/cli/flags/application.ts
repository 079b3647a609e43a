import { loadGateway } from "../../gateways/list.ts";
import { DEFAULT_SETTLE_MS, type RunSettings } from "../../harness/app/settings.ts";
import { gatewayAt } from "../../harness/run/shared-server.ts";
import { accessOptions } from "../../shared/config/app.ts";
import { badInput } from "../../shared/errors.ts";
import type { ReportFlags } from "../reporting.ts";
import { checkedFlags, type ServerFlags, settingsOf } from "./server.ts";

export interface ApplicationFlags extends ServerFlags, ReportFlags {
  newOrder?: string;
  probe?: string;
  invariant?: string;
  break?: string;
  repair?: string;
  mode?: string;
  settle?: string;
  wait?: string;
  effectTimeout?: string;
  hookTimeout?: string;
  server?: string;
  allowRemote?: boolean;
}

export const idsOf = (given: string[] = []) =>
  given.flatMap((each) => each.split(",")).map((id) => id.trim().toLowerCase());

/** For `audit` and `run`, whose application is running already. */
export async function runSettingsOf(flags: ApplicationFlags): Promise<RunSettings> {
  const { probe, invariant, repair, mode, settle, wait, server } = flags;
  const hooks = { new_order: flags.newOrder, probe, invariant, break: flags.break, repair };
  const [empty] = Object.entries(hooks).find(([, hook]) => hook?.trim() === "") ?? [];
  if (empty) throw badInput(`--${empty.replace("_", "-")} is empty. If it comes from a variable, that one isn't set.`);
  const limits = { settle, wait, effect_timeout: flags.effectTimeout, hook_timeout: flags.hookTimeout };
  const app = checkedFlags(accessOptions, { ...hooks, ...limits, mode, allow_remote: flags.allowRemote });
  const { gateway, inFile, ...simulator } = await settingsOf({
    ...flags,
    gateway: flags.gateway ?? (await gatewayAt(server, flags.token)),
  });
  return {
    simulator: { ...simulator, gateway: gateway ?? (await loadGateway()) },
    app: { settle: DEFAULT_SETTLE_MS, ...app },
    server,
  };
}
