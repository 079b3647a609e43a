import type { TransportSettings } from "../transport/connection.ts";

export interface EngineSettings extends TransportSettings {
  /** The gaps between attempts. */
  ladderMs: readonly number[];
  /** Attempts in flight at once, for each endpoint. */
  concurrency: number;
  signatureTime: "wall" | "simulated";
  /** Overrides the stored speed. */
  speed: number | undefined;
  /** Where a new database's clock starts. */
  startTime: number | undefined;
  wallNow: () => number;
}
