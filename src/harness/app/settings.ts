import type { ServerSettings } from "../../control/settings.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import type { AppSettings } from "../../shared/config/app.ts";
import { SECOND_MS } from "../../shared/time.ts";
import type { Journal } from "./journal.ts";

/** All that a run is built from. */
export interface RunSettings {
  simulator: ServerSettings & { gateway: Gateway };
  app: AppSettings;
  /** Set when `app` is a project's section, and not a command's flags. Its commands run in this folder. */
  projectFolder?: string;
  /** A running simulator that the application calls, and whose dashboard is to show the traffic. */
  server?: string;
  /** A file for all that the application prints. */
  appLog?: string;
  journal?: Journal;
  signal?: AbortSignal;
  onProgress?(doing: string): void;
}

/** Whether a call to the gateway's real host reaches the simulator. */
export const isIntercepted = ({ app, simulator }: RunSettings) =>
  app.start !== undefined && app.intercept !== false && simulator.gateway.api !== undefined;

/** A setting as the user would write it. */
export const settingName = ({ projectFolder }: RunSettings, key: keyof AppSettings) =>
  projectFolder === undefined ? `--${key.replace("_", "-")}` : `app.${key}`;

export const fulfilmentUnchecked = (settings: RunSettings) =>
  `Fulfilment was not checked: a status code can't show an order fulfilled twice, or never. Add ${settingName(settings, "probe")}.`;

/** For `audit` and `run`, which may have no sentinel to go by. A project's default is no floor at all. */
export const DEFAULT_SETTLE_MS = 2 * SECOND_MS;

export const ownOrdersAdvice = (settings: RunSettings) =>
  settings.app.new_order
    ? ""
    : ` If the application takes only its own orders, add ${settingName(settings, "new_order")}.`;
