import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AppSettings } from "../../shared/config/app.ts";
import { expandVariables } from "../../shared/input/variables.ts";
import { LIMITS } from "../../shared/limits.ts";
import { QUERY_SECRET } from "../../shared/mask.ts";
import { packagePath } from "../../shared/package-info.ts";
import type { TransportSettings } from "../../transport/connection.ts";
import { parseDatabaseAddress, relayedVariables, socketOf } from "../database/address.ts";
import { AppDatabase } from "../database/database.ts";
import { PROTOCOLS } from "../database/protocols.ts";
import { DatabaseRelay } from "../database/relay.ts";
import type { Interception } from "../network/interception.ts";
import { requireLocalDatabase } from "../network/locality.ts";
import { startMailSink } from "../network/mail-sink.ts";
import { Outgoing } from "../network/outgoing.ts";
import { freePort } from "../network/reachable.ts";
import type { Waiting } from "../waiting.ts";
import type { Handlers } from "./handlers.ts";
import { Masker } from "./masker.ts";
import { isIntercepted, type RunSettings } from "./settings.ts";
import type { Buyers } from "./steps/visitor.ts";

/** Only the hooks that are about one order are told these. */
export const PROBE_VARIABLES = ["HOOKLADDER_EXTERNAL_ID", "HOOKLADDER_PAYMENT_ID", "HOOKLADDER_ENDPOINT"];

interface Provided {
  simulatorUrl: string;
  port?: number;
  scratchFolder?: string;
  mailPort?: number;
  /** Those of the database and of the proxy. */
  more?: Record<string, string>;
}

function ownVariables(settings: RunSettings, provided: Provided, secret: string | undefined): Record<string, string> {
  const {
    simulator: { gateway, token },
    app,
  } = settings;
  const { port, scratchFolder, simulatorUrl, mailPort } = provided;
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
    ...(mailPort !== undefined && {
      HOOKLADDER_SMTP_URL: `smtp://127.0.0.1:${mailPort}`,
      HOOKLADDER_SMTP_HOST: "127.0.0.1",
      HOOKLADDER_SMTP_PORT: String(mailPort),
    }),
    ...provided.more,
    ...(scratchFolder && { HOOKLADDER_TMP: scratchFolder }),
  };
}

const needsProxy = (settings: RunSettings) => isIntercepted(settings) || settings.app.offline || settings.app.services;

/** Stand-ins for the variables of a run, for checking text before anything is started. */
export function exampleVariables(settings: RunSettings): Record<string, string> {
  const own = ownVariables(settings, exampleProvisions(settings), "secret");
  const address = databaseAddress(settings, own);
  return { ...own, ...(address && relayedVariables(address, 1)) };
}

const exampleProvisions = (settings: RunSettings): Provided => ({
  simulatorUrl: "http://127.0.0.1:1",
  ...(settings.projectFolder !== undefined && { port: 1, mailPort: 1, scratchFolder: "folder" }),
  ...(needsProxy(settings) && { more: { HOOKLADDER_PROXY: "http://127.0.0.1:1", HOOKLADDER_CA_FILE: "file" } }),
});

export const databaseAddress = ({ app, projectFolder = "." }: RunSettings, own: Record<string, string>) =>
  app.database === undefined
    ? undefined
    : parseDatabaseAddress(expandVariables(app.database, process.env, own), projectFolder);

/** What the application and its hooks are given: variables, and in a project a port and a scratch folder. */
export class Environment {
  /** Every one that has been given out. */
  readonly secrets = new Set<string>();
  readonly masker: Masker;
  interception: Interception | undefined;
  database: AppDatabase | undefined;
  /** In front of a database server, for an application that Hookladder starts. */
  relay: DatabaseRelay | undefined;
  readonly outgoing = new Outgoing();
  #mailSink: Awaited<ReturnType<typeof startMailSink>> | undefined;
  readonly #settings: RunSettings;
  readonly #handlers: Handlers;
  readonly #provided: Provided;

  constructor(settings: RunSettings, handlers: Handlers, simulatorUrl: string) {
    this.#settings = settings;
    this.#handlers = handlers;
    this.#provided = { simulatorUrl };
    this.masker = settings.journal?.masker ?? new Masker();
    this.masker.hideSecretsIn(process.env);
    const { app, simulator } = settings;
    for (const secret of [simulator.token, app.secret]) this.masker.hide(secret ?? "");
    for (const [, , key = ""] of JSON.stringify(app).matchAll(QUERY_SECRET)) this.masker.hide(key);
    this.masker.hideKeys(["whsec_", ...Object.keys(settings.simulator.gateway.api?.keyPrefixes ?? {})]);
  }

  async prepareProject(): Promise<void> {
    this.#provided.port = await freePort();
    this.#provided.scratchFolder = mkdtempSync(join(tmpdir(), "hookladder-"));
    this.#mailSink = await startMailSink(this.outgoing);
    this.#provided.mailPort = this.#mailSink.port;
    const { app } = this.#settings;
    const address = databaseAddress(this.#settings, ownVariables(this.#settings, this.#provided, undefined));
    if (!address) return;
    if (address.host && !app.allow_remote) await requireLocalDatabase(address.host);
    this.database = new AppDatabase(address, app.hook_timeout ?? LIMITS.requestHookMs);
    this.masker.hideSecretsIn({ location: address.location });
    if (address.kind !== "sqlite" && app.start)
      this.relay = new DatabaseRelay(socketOf(address), PROTOCOLS[address.kind]);
    this.#provided.more = this.relay
      ? relayedVariables(address, await this.relay.listen())
      : { HOOKLADDER_DATABASE: address.location };
  }

  async startProxy(secret: string): Promise<void> {
    const { app, simulator } = this.#settings;
    const { gateway, token } = simulator;
    if (!needsProxy(this.#settings)) return;
    const { intercept } = await import("../network/interception.ts");
    // What names the proxy can't be known yet, and is no setting of the user's own proxy.
    const given = Object.entries(app.env ?? {}).filter(([, value]) => !/HOOKLADDER_(?:PROXY|CA_FILE)/.test(value));
    const own = ownVariables(this.#settings, this.#provided, secret);
    this.interception = await intercept({
      gateway,
      command: app.start ?? "",
      gatewayHosts: (isIntercepted(this.#settings) && gateway.api?.hosts) || [],
      services: { listed: app.services ?? [], outgoing: this.outgoing },
      simulatorUrl: this.#provided.simulatorUrl,
      isOffline: app.offline ?? false,
      allowedHosts: [app.allow_hosts ?? [], this.database?.address.host ?? []].flat(),
      folder: this.#settings.projectFolder ?? ".",
      env: {
        ...process.env,
        ...Object.fromEntries(given.map(([name, value]) => [name, expandVariables(value, process.env, own)])),
      },
      keyFor: (mode) => gateway.api?.key(mode, token, this.#handlers.principal?.secret) ?? "",
      secrets: this.secrets,
      onForeignKey: (key) => this.masker.hide(key),
    });
    this.#provided.more = { ...this.#provided.more, ...this.interception.provided };
  }

  async close(): Promise<void> {
    for (const each of [this.interception, this.relay, this.#mailSink]) each?.close();
    await this.database?.close();
  }

  /** The same, with what makes a process's calls go through the proxy. */
  intercepted(variables: Record<string, string>): Record<string, string> {
    return { ...variables, ...this.interception?.variablesFor({ ...process.env, ...variables }) };
  }

  /** The user's come last. Their values may use ours, and the environment. */
  variables(secret = this.#handlers.principal?.secret, more?: AppSettings["env"]): Record<string, string> {
    if (secret) this.secrets.add(secret);
    const own = ownVariables(this.#settings, this.#provided, secret);
    const all = { ...own };
    for (const [name, value] of Object.entries({ ...this.#settings.app.env, ...more }))
      all[name] = expandVariables(value, process.env, own);
    this.masker.hideSecretsIn(all);
    return all;
  }

  mask(text: string): string {
    return this.masker.mask(text);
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
  buyers: Buyers;
  waiting: Waiting;
  transport: TransportSettings;
}
