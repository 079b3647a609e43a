import type { State } from "../gateways/model/command.ts";
import type { Store } from "../store/store.ts";
import type { Clock } from "./clock/clock.ts";
import type { Commits } from "./commits.ts";
import type { Notices } from "./notices.ts";
import type { EngineSettings } from "./settings.ts";

/** What every part of the engine works with. */
export interface Context {
  settings: EngineSettings;
  store: Store;
  state: State;
  clock: Clock;
  commits: Commits;
  notices: Notices;
}
