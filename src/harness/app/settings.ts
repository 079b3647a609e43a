import type { PageVerdict } from "../../control/report.ts";
import type { ServerSettings } from "../../control/settings.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import type { AppSettings } from "../../shared/config/app.ts";
import { SECOND_MS } from "../../shared/time.ts";
import type { Journal } from "./journal.ts";

export interface Ended {
  name: string;
  verdict: PageVerdict;
  detail: string;
  follows_from?: string;
}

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
  /** Many more kills, and a long search that restarts the application. */
  isThorough?: boolean;
  onProgress?(doing: string): void;
  /** For each check, scenario and search as it ends. A verdict that changes is told again. */
  onVerdict?(ended: Ended): void;
}

/** Whether a call to the gateway's real host reaches the simulator. */
export const isIntercepted = ({ app, simulator }: RunSettings) =>
  app.start !== undefined && app.intercept !== false && simulator.gateway.api !== undefined;

/** Whether its database can be taken away: by the user's hooks, by a lock on its file, or by the relay. */
export const canBreak = ({ app }: RunSettings) =>
  Boolean(app.break || (app.database && (app.start || !/^\w+:\/\//.test(app.database))));

/** A signup then stands for the payment, and nothing about orders is tried. */
export const sellsOnlySubscriptions = ({ app }: RunSettings) => Boolean(app.subscribe && !app.new_order && !app.probe);

export const hasProbe = ({ app }: RunSettings) => Boolean(app.probe ?? app.database);

/** Whether its mail and its calls to services can be seen. */
export const hasServices = ({ app }: RunSettings) =>
  Boolean(app.services?.length) || JSON.stringify([app.env, app.start]).includes("HOOKLADDER_SMTP_");

/** What to add so that effects can be seen. */
export const probeSetting = (settings: RunSettings) =>
  settings.projectFolder === undefined || settings.app.database
    ? settingName(settings, "probe")
    : "app.database or app.probe";

/** A setting as the user would write it. */
export const settingName = ({ projectFolder }: RunSettings, key: keyof AppSettings) =>
  projectFolder === undefined ? `--${key.replace("_", "-")}` : `app.${key}`;

export const fulfilmentUnchecked = (settings: RunSettings) =>
  `Fulfilment was not checked: a status code can't show an order fulfilled twice, or never. Add ${probeSetting(settings)}.`;

/** For `audit` and `run`, which may have no sentinel to go by. A project's default is no floor at all. */
export const DEFAULT_SETTLE_MS = 2 * SECOND_MS;

export const ownOrdersAdvice = (settings: RunSettings) =>
  settings.app.new_order
    ? ""
    : ` If the application takes only its own orders, add ${settingName(settings, "new_order")}.`;
