import type { ServerSettings } from "../../control/settings.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import type { NewOrder } from "./orders.ts";
import type { Probe } from "./probe.ts";

/** How `run` and `audit` reach, and see inside, the user's application. */
export interface ApplicationAccess {
  /** For the simulator that they start. */
  simulator: ServerSettings & { gateway: Gateway };
  newOrder: NewOrder | undefined;
  probe: Probe | undefined;
  quietMs: number;
  waitMs: number;
  strict: boolean;
}

/** What every command of the user's is told. */
export function commandEnvironment(url: string, { token }: ServerSettings): Record<string, string> {
  return { HOOKLADDER_URL: url, ...(token && { HOOKLADDER_TOKEN: token }) };
}

export const FULFILMENT_UNCHECKED =
  "Fulfilment was not checked: a status code can't show an order fulfilled twice, or never. Add --probe.";
