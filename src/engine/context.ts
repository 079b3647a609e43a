import type { EventEmitter } from "node:events";
import type { HookladderError } from "../shared/errors.ts";
import type { AttemptRecord } from "../store/attempts.ts";
import type { Store } from "../store/store.ts";
import type { Clock } from "./clock/clock.ts";
import type { Commits } from "./commits.ts";
import type { EngineSettings } from "./settings.ts";

export type Notices = EventEmitter<{
  /** Requests were logged for a delivery. */
  attempts: [deliveryId: number, attempts: AttemptRecord[]];
  /** Something was committed. */
  change: [];
  storageFailed: [HookladderError];
}>;

/** What every part of the engine works with. */
export interface Context {
  settings: EngineSettings;
  store: Store;
  clock: Clock;
  commits: Commits;
  notices: Notices;
}
