import { parseTarget } from "../../shared/target.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { HOLD_MS, waitUntilListening, whyNotListening } from "../network/reachable.ts";
import type { Application } from "./application.ts";
import type { AppDependencies } from "./environment.ts";
import type { Handler } from "./handlers.ts";
import { settingName } from "./settings.ts";

/** Time for a process manager to bring a crashed handler back. */
const RESTART_MS = 3 * SECOND_MS;

type Watching = Pick<AppDependencies, "settings" | "handlers" | "waiting"> & { app: Application | undefined };

/** Why a handler that should be there isn't, if so. */
export async function whyGone(given: Watching, { url }: Handler, { withinMs = RESTART_MS, wasCut = false } = {}) {
  const app = url === given.handlers.home?.url ? given.app : undefined;
  const target = parseTarget(url);
  // A dying process may cut a request before it closes its port, and then drops whoever has connected since.
  const holdMs = app && wasCut ? HOLD_MS : 0;
  // One that has closed its port is given the time to exit, so that its last words are known.
  const isKnown = await given.waiting.until(
    async () => app?.death !== undefined || (await whyNotListening(target, holdMs)) === undefined,
    app ? RESTART_MS : Math.max(withinMs, given.settings.app.wait ?? 0),
  );
  if (app?.death) return `the application ended with ${app.death}`;
  return isKnown ? undefined : "the handler stopped listening";
}

export const waitForHandler = ({ settings, waiting }: Watching, url: string, withinMs: number) =>
  waitUntilListening(url, withinMs, waiting, settingName(settings, "wait"));
