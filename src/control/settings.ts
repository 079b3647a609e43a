import type { Gateway } from "../gateways/gateway.ts";
import type { Settings } from "../shared/config/options.ts";
import type { Target } from "../shared/target.ts";

/** The options, with the gateway loaded if they name one. */
export interface ServerSettings extends Omit<Settings, "gateway"> {
  gateway?: Gateway;
  /** See `EngineSettings`. */
  spacesRetries?: boolean;
  /** See `TransportSettings`. */
  watcher?(moment: "sent" | "answered", target: Target): void;
}
