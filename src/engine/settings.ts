import type { Gateway } from "../gateways/gateway.ts";
import type { TransportSettings } from "../transport/connection.ts";

export interface EngineSettings extends TransportSettings {
  gateway: Gateway;
  /** The gaps between attempts. */
  ladderMs: readonly number[];
  /** Attempts in flight at once, for each endpoint. */
  concurrency: number;
  signatureTime: "wall" | "simulated";
  /** Dates each rung's timestamp a second after the last, so retries that a quick clock sends together differ as real ones do. */
  spacesRetries: boolean;
  /** Overrides the stored speed. */
  speed: number | undefined;
  /** Where a new database's clock starts. */
  startTime: number | undefined;
  wallNow: () => number;
}
