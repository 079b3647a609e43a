import { existsSync } from "node:fs";
import type { AddressInfo } from "node:net";
import * as z from "zod";
import type { ServerSettings } from "../control/settings.ts";
import { createEngine, type Engine } from "../engine/engine.ts";
import type { EngineSettings } from "../engine/settings.ts";
import type { Gateway } from "../gateways/gateway.ts";
import { DEFAULT_GATEWAY, loadGateway } from "../gateways/list.ts";
import { withOptions } from "../gateways/options.ts";
import { configuredEndpoints } from "../shared/config/options.ts";
import { badInput, codeOf, conflict, messageOf } from "../shared/errors.ts";
import { gatewayFields } from "../shared/input/gateway-fields.ts";
import { validate } from "../shared/input/validate.ts";
import { explainListenFailure, localUrl } from "../shared/own-address.ts";
import { slugOf } from "../shared/text.ts";
import { nextTurn, wallNow } from "../shared/timers.ts";
import { IN_MEMORY } from "../shared/vocabulary.ts";
import { explainOpenFailure } from "../store/database.ts";
import { openStore, type Store } from "../store/store.ts";
import { transportSettings } from "../transport/settings.ts";
import { buildApp } from "./app.ts";
import { checkListenAddress } from "./guards.ts";
import type { ServerLog } from "./settings.ts";

const DEFAULT_CONCURRENCY = 10;

export interface RunningServer {
  url: string;
  engine: Engine;
  /** Gives attempts in flight `graceMs` to finish. */
  close(graceMs: number): Promise<void>;
}

function engineSettings(settings: ServerSettings, chosen: Gateway, baseUrl: () => string): EngineSettings {
  const gateway = withOptions(chosen, settings.gateway_options);
  return {
    gateway,
    watcher: settings.watcher,
    neverReuses: settings.neverReuses,
    redirects: gateway.delivery.redirects,
    whyNotFollow: settings.whyNotFollow,
    ignoresRecipients: settings.ignoresRecipients,
    standsInForApp: settings.standsInForApp,
    ladderMs: settings.ladder ?? gateway.delivery.ladderMs,
    ...transportSettings(settings, gateway.delivery.deadlineMs),
    concurrency: settings.concurrency ?? DEFAULT_CONCURRENCY,
    signatureTime: settings.signature_time ?? "wall",
    speed: settings.speed,
    startTime: settings.start_time,
    spacesRetries: settings.spacesRetries ?? false,
    wallNow,
    baseUrl,
  };
}

async function gatewayOf(store: Store, path: string): Promise<Gateway> {
  const { name = DEFAULT_GATEWAY, file } = store.gateway() ?? {};
  const gateway = !file || existsSync(file) ? await loadGateway(file ?? name) : undefined;
  if (gateway && slugOf(gateway.name) === slugOf(name)) return gateway;
  throw badInput(
    `${path} holds the events of "${name}", whose profile is no longer at ${file}. Give it with --gateway.`,
  );
}

/** Without a gateway in the settings, the database's own is played. Damage shows at the first reads. */
async function openEngine(settings: ServerSettings, baseUrl: () => string): Promise<{ store: Store; engine: Engine }> {
  const { gateway, db: path = IN_MEMORY } = settings;
  const claim = {
    name: gateway?.name ?? DEFAULT_GATEWAY,
    file: gateway?.file ?? null,
    isRequired: gateway !== undefined,
  };
  const store = openStore(path, claim);
  try {
    const played = gateway ?? (await gatewayOf(store, path));
    return { store, engine: createEngine(store, engineSettings(settings, played, baseUrl)) };
  } catch (error) {
    store.close();
    throw explainOpenFailure(error, path);
  }
}

function applyConfigured(engine: Engine, { endpoints }: ServerSettings): void {
  const schema = z.object({ endpoints: configuredEndpoints(gatewayFields(engine.settings.gateway)) });
  try {
    engine.endpoints.applyConfigured(validate(schema, { endpoints }).endpoints ?? []);
  } catch (error) {
    if (codeOf(error) !== "endpoint_limit") throw error;
    throw conflict("endpoint_limit", `${messageOf(error)} To remove a stored one, start without the new one.`);
  }
}

/** `beforeSending` runs once the server listens, and before the first attempt can start. */
export async function startServer(
  settings: ServerSettings,
  log: ServerLog,
  beforeSending?: (server: RunningServer) => void,
): Promise<RunningServer> {
  const { host = "127.0.0.1", port = 0, token } = settings;
  checkListenAddress(host, token);
  let url = "";
  const publicUrl = settings.public_url;
  const baseUrl = () => publicUrl ?? url;
  const { store, engine } = await openEngine(settings, baseUrl);
  const app = buildApp(engine, {
    token,
    publicUrl,
    log,
    otherSecrets: settings.otherSecrets,
    baseUrl,
  });
  engine.notices.on("storageFailed", ({ message }) => log.error(message));
  engine.notices.on("starved", ({ message }) => log.error(message));
  engine.notices.on("warning", log.warn);

  let closing: Promise<void> | undefined;
  const shutDown = async (graceMs: number) => {
    await engine.stop(graceMs);
    // Lets the calls that the stop has just refused get their answers.
    await nextTurn();
    await app.close();
    store.close();
  };
  const close = (graceMs: number) => (closing ??= shutDown(graceMs));

  try {
    await app.listen({ host, port }).catch((error) => Promise.reject(explainListenFailure(error, host, port)));
    applyConfigured(engine, settings);
    url = localUrl(app.server.address() as AddressInfo);
    const server = { url, engine, close };
    beforeSending?.(server);
    for (const endpoint of engine.endpoints.list("test")) engine.endpoints.warnOfSharedSecret(endpoint);
    engine.start();
    return server;
  } catch (error) {
    await close(0);
    throw error;
  }
}
