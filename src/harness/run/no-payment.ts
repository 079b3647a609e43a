// Says what did happen when an order made no payment, which is how most first runs end.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asText } from "../../gateways/signing/formats.ts";
import { cannotRun } from "../../shared/errors.ts";
import type { ApiCall } from "../../shared/payment.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { excerpt } from "../../shared/text.ts";
import { isIntercepted, type RunSettings } from "../app/settings.ts";

const BY_VARIABLE = "set its base URL to HOOKLADDER_URL under app.env";

function howToRedirect(settings: RunSettings): string {
  const { simulator, projectFolder, app } = settings;
  if (projectFolder === undefined) return "give the simulator a fixed --port and point the application there";
  if (isIntercepted(settings))
    return `and not from Node, PHP, Python, Ruby, Go, Java or curl on this machine, ${BY_VARIABLE}. Or have it use the proxy in \${HOOKLADDER_PROXY} and trust \${HOOKLADDER_CA_FILE}`;
  const sdk = simulator.gateway.api?.preload?.sdk;
  const first = app.start ? "take out app.intercept" : "give app.start";
  return `${first}, ${sdk ? `set app.preload to true for ${sdk}, ` : ""}or ${BY_VARIABLE}`;
}

const describeCall = ({ method, url, status, refusal }: ApiCall) =>
  `  ${method} ${excerpt(url)}: ${status || "no answer"}${refusal ? ` ${excerpt(refusal.message, 300)}` : ""}`;

/** `calls` are those that the application made to the payment API meanwhile. */
export function explainCalls(settings: RunSettings, simulatorUrl: string, calls: ApiCall[]): string[] {
  const last = calls.at(-1);
  if (!settings.simulator.gateway.api) return [];
  if (!last)
    return [
      `No request reached this simulator at ${settings.server ?? simulatorUrl}. If the application creates its payments at the gateway, ${howToRedirect(settings)}.`,
    ];
  const call = `${last.method} ${excerpt(last.url)} with ${last.status}`;
  const headline = !isSuccess(last.status)
    ? `The simulator refused the application's ${call}.${last.status === 401 ? " Its key should be HOOKLADDER_API_KEY." : ""}`
    : `The simulator answered the application's ${call}. If it is the host in the checkout link that it objects to, set that with --public-url.`;
  return [headline, "Its calls to the gateway:", ...calls.map(describeCall)];
}

function usesUnpointedSdk({ simulator: { gateway }, app, projectFolder = "." }: RunSettings): boolean {
  const manifest = join(projectFolder, "package.json");
  const isPointed = JSON.stringify([app.start, app.env]).includes("HOOKLADDER_URL");
  return (
    !isPointed && existsSync(manifest) && readFileSync(manifest, "utf8").includes(`"${gateway.api?.preload?.sdk}"`)
  );
}

/** An SDK that isn't pointed here would call the real gateway, once for every order. `printed` is what the hook gave. */
export function requireNoCallElsewhere(settings: RunSettings, printed: unknown): void {
  const [{ gateway }, { app }] = [settings.simulator, settings];
  if (!gateway.api?.preload || app.offline_orders) return;
  const hasCheckoutLink = /https?:\\?\/\\?\//.test(asText(printed));
  if (!app.preload && !hasCheckoutLink && (isIntercepted(settings) || !usesUnpointedSdk(settings))) return;
  throw cannotRun(
    "not_redirected",
    `The application's first order never reached the simulator, so it may have gone to the real ${gateway.title}. Nothing more was sent. If it calls the gateway, ${howToRedirect(settings)}. If this hook calls no gateway, set app.offline_orders to true.`,
  );
}
