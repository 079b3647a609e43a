import type { ApiHost } from "../gateways/api-host.ts";
import type { Gateway } from "../gateways/gateway.ts";
import type { Settings } from "../shared/config/options.ts";
import type { Target } from "../shared/target.ts";

/** The options, with the gateway loaded if they name one. */
export interface ServerSettings extends Omit<Settings, "gateway"> {
  gateway?: Gateway;
  /** See `EngineSettings`. */
  spacesRetries?: boolean;
  ignoresRecipients?: boolean;
  standsInForApp?: boolean;
  /** Secrets that are in use without an endpoint. */
  otherSecrets?: ApiHost["secrets"];
  /** See `TransportSettings`. */
  neverReuses?: boolean;
  watcher?(moment: "sent" | "answered", target: Target): void;
  whyNotFollow?(url: string): Promise<string | undefined>;
}
