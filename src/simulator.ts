import { Agent } from "node:http";
import { createCaller } from "./control/client/caller.ts";
import { type Client, createClient } from "./control/client/client.ts";
import { nodeTransport } from "./control/client/node-http.ts";
import type { ServerSettings } from "./control/settings.ts";
import { loadGateway } from "./gateways/list.ts";
import { internalsOf, type SimulatorInternals } from "./internals.ts";
import { controlRoutes } from "./server/control/control.ts";
import { directCall } from "./server/control/direct.ts";
import { startServer } from "./server/start.ts";
import { options, type SimulatorOptions } from "./shared/config/options.ts";
import { validate } from "./shared/input/validate.ts";
import { type FetchHandler, type Listener, listen } from "./shared/listen.ts";

export interface Simulator extends Client {
  /** Serves a handler on a free port until the simulator closes, and gives its URL. */
  listen(handler: FetchHandler): Promise<string>;
  /** Stops everything. Attempts in flight are cut, and stay due in a database file. */
  close(): Promise<void>;
}

const toProcessWarning = (message: string) => process.emitWarning(message, "Hookladder");

/**
 * With `isDirect`, its calls skip HTTP.
 * @internal Its types would bring those of the database into the package's.
 */
export async function startSimulator(
  settings: ServerSettings,
  isDirect = false,
): Promise<{ sim: Simulator; internals: SimulatorInternals }> {
  const log = { warn: toProcessWarning, error: toProcessWarning };
  const server = await startServer({ ...settings, speed: settings.speed ?? 0 }, log);
  const listeners: Listener[] = [];
  // Safe to reuse here: our own server never closes an idle connection.
  const agent = new Agent({ keepAlive: true });
  const caller = createCaller(server.url, settings.token, nodeTransport(agent));
  if (isDirect) caller.call = directCall(controlRoutes(server.engine, () => settings.public_url ?? server.url));
  const sim: Simulator = {
    ...createClient(server.url, caller),
    async listen(handler) {
      const listener = await listen(handler);
      listeners.push(listener);
      return listener.url;
    },
    async close() {
      await server.close(0);
      // The calls that the close has refused still get to read why.
      for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
      await Promise.all(listeners.splice(0).map((listener) => listener.close()));
    },
  };
  return { sim, internals: internalsOf(server.engine) };
}

/** Starts a simulator: by default in memory, on a free port, with its clock paused. */
export async function createSimulator(given: SimulatorOptions = {}): Promise<Simulator> {
  const { gateway, ...settings } = validate(options, given);
  return (await startSimulator({ ...settings, gateway: gateway ? await loadGateway(gateway) : undefined })).sim;
}
