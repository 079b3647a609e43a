import { expandVariables } from "../../shared/input/variables.ts";
import { packagePath } from "../../shared/package-info.ts";
import type { RigSettings } from "./settings.ts";

/** What Hookladder tells the application and its hooks. */
export interface Givens {
  port?: number;
  scratchFolder?: string;
  simulatorUrl: string;
  secret: string | undefined;
}

/** Only a probe is told these. */
export const PROBE_VARIABLES = ["HOOKLADDER_EXTERNAL_ID", "HOOKLADDER_PAYMENT_ID", "HOOKLADDER_ENDPOINT"];

export function ownVariables(
  { simulator: { gateway, token }, app }: RigSettings,
  givens: Givens,
): Record<string, string> {
  const { port, scratchFolder, simulatorUrl, secret } = givens;
  return {
    HOOKLADDER_URL: simulatorUrl,
    HOOKLADDER_API_KEY: gateway.api?.key(app.mode ?? "test", token, secret) ?? "no-payment-api",
    ...(secret !== undefined && { HOOKLADDER_SECRET: secret }),
    ...(token && { HOOKLADDER_TOKEN: token }),
    ...(port !== undefined && { PORT: String(port) }),
    ...(app.preload &&
      gateway.api?.preload && {
        NODE_OPTIONS:
          `${process.env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(packagePath(gateway.api?.preload.file))}`.trim(),
      }),
    ...(scratchFolder && { HOOKLADDER_TMP: scratchFolder }),
  };
}

/** `own`, with the user's variables on top. Their values may use `own` and the environment. */
export const withUserVariables = (
  own: Record<string, string>,
  user: Record<string, string> | null | undefined,
): Record<string, string> => ({
  ...own,
  ...Object.fromEntries(
    Object.entries(user ?? {}).map(([name, value]) => [name, expandVariables(value, process.env, own)]),
  ),
});

/** Stand-ins for the variables of a run, for checking text before anything is started. */
export const exampleVariables = (settings: RigSettings) =>
  ownVariables(settings, {
    simulatorUrl: "http://127.0.0.1:1",
    secret: "secret",
    ...(settings.projectFolder !== undefined && { port: 1, scratchFolder: "folder" }),
  });
