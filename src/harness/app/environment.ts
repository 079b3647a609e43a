import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AppSettings } from "../../shared/config/app.ts";
import { expandVariables } from "../../shared/input/variables.ts";
import { maskSecret } from "../../shared/mask.ts";
import { packagePath } from "../../shared/package-info.ts";
import type { TransportSettings } from "../../transport/connection.ts";
import { freePort } from "../network/reachable.ts";
import type { Waiting } from "../waiting.ts";
import type { Handlers } from "./handlers.ts";
import type { RunSettings } from "./settings.ts";

/** Only a probe is told these. */
export const PROBE_VARIABLES = ["HOOKLADDER_EXTERNAL_ID", "HOOKLADDER_PAYMENT_ID", "HOOKLADDER_ENDPOINT"];

interface Provided {
  simulatorUrl: string;
  port?: number;
  scratchFolder?: string;
}

function ownVariables(settings: RunSettings, provided: Provided, secret: string | undefined): Record<string, string> {
  const {
    simulator: { gateway, token },
    app,
  } = settings;
  const { port, scratchFolder, simulatorUrl } = provided;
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

/** Stand-ins for the variables of a run, for checking text before anything is started. */
export function exampleVariables(settings: RunSettings): Record<string, string> {
  const ofProject = settings.projectFolder !== undefined && { port: 1, scratchFolder: "folder" };
  return ownVariables(settings, { simulatorUrl: "http://127.0.0.1:1", ...ofProject }, "secret");
}

/** What the application and its hooks are given: variables, and in a project a port and a scratch folder. */
export class Environment {
  /** Every one that has been given out. */
  readonly secrets = new Set<string>();
  readonly #settings: RunSettings;
  readonly #handlers: Handlers;
  readonly #provided: Provided;

  constructor(settings: RunSettings, handlers: Handlers, simulatorUrl: string) {
    this.#settings = settings;
    this.#handlers = handlers;
    this.#provided = { simulatorUrl };
  }

  async prepareProject(): Promise<void> {
    this.#provided.port = await freePort();
    this.#provided.scratchFolder = mkdtempSync(join(tmpdir(), "hookladder-"));
  }

  /** The user's come last. Their values may use ours, and the environment. */
  variables(secret = this.#handlers.principal?.secret, more?: AppSettings["env"]): Record<string, string> {
    if (secret) this.secrets.add(secret);
    const own = ownVariables(this.#settings, this.#provided, secret);
    const all = { ...own };
    for (const [name, value] of Object.entries({ ...this.#settings.app.env, ...more }))
      all[name] = expandVariables(value, process.env, own);
    this.#settings.journal?.hideSecretsIn(all);
    return all;
  }

  mask(text: string): string {
    return [...this.secrets].reduce(maskSecret, text);
  }

  removeScratch({ isRemade = false } = {}): void {
    const folder = this.#provided.scratchFolder;
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    if (folder && isRemade) mkdirSync(folder, { mode: 0o700 });
  }
}

/** What the application's process and its hooks both need. */
export interface AppDependencies {
  settings: RunSettings;
  environment: Environment;
  handlers: Handlers;
  waiting: Waiting;
  transport: TransportSettings;
}
