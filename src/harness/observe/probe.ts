import type { Probed } from "../../shared/config/app.ts";
import type { AppDependencies } from "../app/environment.ts";
import type { Hooks } from "../app/hooks.ts";
import type { Reading } from "../verdict/judge.ts";

/** A way to see what has become of an order. */
export interface Probe {
  /** As the user would write its setting. */
  name: string;
  read(order: Probed): Promise<Reading>;
}

export type ProbeDependencies = Pick<AppDependencies, "settings" | "handlers" | "buyers"> & { hooks: Hooks };
