import type { SimulatorInternals } from "../../internals.ts";
import type { Probed } from "../../shared/config/app.ts";
import type { AppDependencies } from "../app/environment.ts";
import type { Hooks } from "../app/hooks.ts";
import type { Reading } from "../verdict/judge.ts";

/** A way to see what has become of an order. */
export interface Probe {
  /** As the user would write its setting. */
  name: string;
  /** False while it has yet to learn what to look for, or if that has failed. */
  readonly canSee: boolean;
  read(order: Probed): Promise<Reading>;
  /** The application is known to have done all its work on these. */
  noteCaughtUp?(orders: Probed[]): void;
}

export type ProbeDependencies = Pick<AppDependencies, "settings" | "handlers" | "buyers" | "environment"> & {
  hooks: Hooks;
  internals: SimulatorInternals;
  /** A number that rises whenever the application's work may have been cut short. */
  disturbances(): number;
};
