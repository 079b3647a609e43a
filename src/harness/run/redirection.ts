// An application whose SDK hasn't been pointed at the simulator would call the real gateway, once for every order.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asText } from "../../gateways/signing/formats.ts";
import { cannotRun } from "../../shared/errors.ts";
import type { RunSettings } from "../app/settings.ts";

export function howToRedirect({ simulator: { gateway }, projectFolder }: RunSettings): string {
  if (projectFolder === undefined) return "give the simulator a fixed --port and point the application there";
  const byVariable = "set its base URL to HOOKLADDER_URL under app.env";
  return gateway.api?.preload
    ? `set app.preload to true for ${gateway.api?.preload.sdk}, or ${byVariable}`
    : byVariable;
}

function usesUnpointedSdk({ simulator: { gateway }, app, projectFolder = "." }: RunSettings): boolean {
  const manifest = join(projectFolder, "package.json");
  const isPointed = JSON.stringify([app.start, app.env]).includes("HOOKLADDER_URL");
  return (
    !isPointed && existsSync(manifest) && readFileSync(manifest, "utf8").includes(`"${gateway.api?.preload?.sdk}"`)
  );
}

/** For a first order that has made no call to the simulator. `printed` is what its hook gave. */
export function requireNoCallElsewhere(settings: RunSettings, printed: unknown): void {
  const {
    simulator: { gateway },
    app,
  } = settings;
  if (!gateway.api?.preload || app.offline_orders) return;
  const hasCheckoutLink = /https?:\\?\/\\?\//.test(asText(printed));
  if (!app.preload && !hasCheckoutLink && !usesUnpointedSdk(settings)) return;
  throw cannotRun(
    "not_redirected",
    `The application's first order never reached the simulator, so it may have gone to the real ${gateway.title}. Nothing more was sent. To point it here, ${howToRedirect(settings)}. If this hook calls no gateway, set app.offline_orders to true.`,
  );
}
