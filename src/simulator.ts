import type { Client } from "./client/client.ts";
import { connect } from "./client/connect.ts";
import { options, type Settings, type SimulatorOptions } from "./config/options.ts";
import { validate } from "./input/validate.ts";
import { type FetchHandler, type Listener, listen } from "./listen.ts";
import { startServer } from "./server/start.ts";

export interface Simulator extends Client {
  /** Serves a handler on a free port until the simulator closes, and gives its URL. */
  listen(handler: FetchHandler): Promise<string>;
  /** Stops everything. Attempts in flight are cut, and stay due in a database file. */
  close(): Promise<void>;
}

const toProcessWarning = (message: string) => process.emitWarning(message, "Hookladder");

export async function startSimulator(settings: Settings): Promise<Simulator> {
  const log = { warn: toProcessWarning, error: toProcessWarning };
  const server = await startServer({ ...settings, speed: settings.speed ?? 0 }, log);
  const listeners: Listener[] = [];
  return {
    ...connect(server.url, { token: settings.token }),
    async listen(handler) {
      const listener = await listen(handler);
      listeners.push(listener);
      return listener.url;
    },
    async close() {
      await server.close(0);
      await Promise.all(listeners.splice(0).map((listener) => listener.close()));
    },
  };
}

/** Starts a simulator: by default in memory, on a free port, with its clock paused. */
export async function createSimulator(given: SimulatorOptions = {}): Promise<Simulator> {
  return startSimulator(validate(options, given));
}
