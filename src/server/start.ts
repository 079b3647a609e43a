import type { AddressInfo } from "node:net";
import { createEngine, type Engine } from "../engine/engine.ts";
import type { EngineSettings } from "../engine/settings.ts";
import { DEFAULT_LADDER_MS } from "../gateways/kasera/rules.ts";
import type { Settings } from "../shared/config/options.ts";
import { codeOf, conflict, messageOf } from "../shared/errors.ts";
import { explainListenFailure, localUrl } from "../shared/own-address.ts";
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

export function engineSettings(settings: Settings): EngineSettings {
  return {
    ladderMs: settings.ladder ?? DEFAULT_LADDER_MS,
    ...transportSettings(settings),
    concurrency: settings.concurrency ?? DEFAULT_CONCURRENCY,
    signatureTime: settings.signature_time ?? "wall",

    speed: settings.speed,
    startTime: settings.start_time,
    spacesRetries: settings.spacesRetries ?? false,
    wallNow,
  };
}

/** Damage shows at the first reads. */
function openEngine(store: Store, settings: EngineSettings, path: string): Engine {
  try {
    return createEngine(store, settings);
  } catch (error) {
    store.close();
    throw explainOpenFailure(error, path);
  }
}

function applyConfigured({ endpoints }: Engine, settings: Settings): void {
  try {
    endpoints.applyConfigured(settings.endpoints ?? []);
  } catch (error) {
    if (codeOf(error) !== "endpoint_limit") throw error;
    throw conflict("endpoint_limit", `${messageOf(error)} To remove a stored one, start without the new one.`);
  }
}

/** `beforeSending` runs once the server listens, and before the first attempt can start. */
export async function startServer(
  settings: Settings,
  log: ServerLog,
  beforeSending?: (server: RunningServer) => void,
): Promise<RunningServer> {
  const { host = "127.0.0.1", port = 0, token } = settings;
  checkListenAddress(host, token);
  const forEngine = engineSettings(settings);
  const store = openStore(settings.db ?? IN_MEMORY);
  const engine = openEngine(store, forEngine, settings.db ?? IN_MEMORY);
  let url = "";
  const publicUrl = settings.public_url;
  const app = buildApp(engine, { token, publicUrl, log, baseUrl: () => publicUrl ?? url });
  engine.notices.on("storageFailed", ({ message }) => log.error(message));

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
    engine.start();
    return server;
  } catch (error) {
    await close(0);
    throw error;
  }
}
