import { Agent } from "node:http";
import { createCaller } from "./control/client/caller.ts";
import { type Client, createClient } from "./control/client/client.ts";
import { nodeTransport } from "./control/client/node-http.ts";
import type { AttemptNotice } from "./control/responses.ts";
import type { ServerSettings } from "./control/settings.ts";
import type { Amendment } from "./gateways/event.ts";
import type { Gateway } from "./gateways/gateway.ts";
import { loadGateway } from "./gateways/list.ts";
import { controlRoutes } from "./server/control/control.ts";
import { directCall } from "./server/control/direct.ts";
import type { RunningServer } from "./server/start.ts";
import { startServer } from "./server/start.ts";
import { options, type SimulatorOptions } from "./shared/config/options.ts";
import { validate } from "./shared/input/validate.ts";
import { type FetchHandler, type Listener, listen } from "./shared/listen.ts";
import type { ApiCall, StoredPayment } from "./shared/payment.ts";
import type { Outcome } from "./shared/vocabulary.ts";
import type { AttemptRecord } from "./store/attempts.ts";
import type { Answer } from "./transport/answer.ts";

export interface Simulator extends Client {
  /** Serves a handler on a free port until the simulator closes, and gives its URL. */
  listen(handler: FetchHandler): Promise<string>;
  /** Stops everything. Attempts in flight are cut, and stay due in a database file. */
  close(): Promise<void>;
}

/** What the harness can do to a simulator in its own process, beyond the control API. */
export interface Backstage {
  /** Makes it as good as new, at the same address. */
  startOver(startTime?: number): void;
  /** Fails every call that is waiting for a handler. */
  interrupt(): void;
  gateway(): Gateway;
  /** Plays the same gateway from here on as one application sees it. */
  suit(gateway: Gateway): void;
  /** Changes a payment and makes no event. */
  amend(id: string, change: Pick<Amendment, "status" | "details">): Promise<unknown>;
  /** Lets the payment API find an event that the harness sends itself. */
  rememberEvent(id: string, type: string, body: string): void;
  now(): number;
  payment(id: string): StoredPayment;
  /** Ends a payment and makes no event, since the harness sends its own. */
  endUntold(id: string, outcome: Outcome, paid?: { amount?: number; currency?: string }): Promise<unknown>;
  expireIn(id: string, ms: number): void;
  onApiCall(listener: (call: ApiCall) => void): void;
  /** Each request that it sends itself, until the function that it gives is called. */
  onRequest(listener: (notice: AttemptNotice & { body: string; answer?: Answer }) => void): () => void;
}

const backstageOf = ({ engine }: RunningServer): Backstage => ({
  startOver(startTime) {
    engine.clock.setSpeed(0);
    engine.reset(startTime);
    engine.endpoints.forgetAll();
  },
  interrupt: () => engine.reset(),
  gateway: () => engine.settings.gateway,
  suit: (gateway) => void Object.assign(engine.settings, { gateway }),
  amend: (id, change) => engine.settler.amend(id, () => change),
  rememberEvent: engine.rememberEvent,
  now: engine.now,
  payment: (id) => engine.payments.find(id),
  endUntold: (id, outcome, paid) => engine.settler.settle(id, { outcome, ...paid, mayBeLate: true, isUntold: true }),
  expireIn: (id, ms) => engine.settler.expireIn(id, ms),
  onApiCall: (listener) => void engine.notices.on("apiCall", listener),
  onRequest(listener) {
    const tell = (id: number, attempts: AttemptRecord[]) => {
      for (const [index, notice] of engine.log.noticesOf(id, attempts).entries())
        listener({ ...notice, body: engine.log.bodyOf(id), answer: attempts[index]?.answer });
    };
    engine.notices.on("attempts", tell);
    return () => engine.notices.off("attempts", tell);
  },
});

const toProcessWarning = (message: string) => process.emitWarning(message, "Hookladder");

/** With `isDirect`, its calls skip HTTP. */
export async function startSimulator(
  settings: ServerSettings,
  isDirect = false,
): Promise<{ sim: Simulator; backstage: Backstage }> {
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
  return { sim, backstage: backstageOf(server) };
}

/** Starts a simulator: by default in memory, on a free port, with its clock paused. */
export async function createSimulator(given: SimulatorOptions = {}): Promise<Simulator> {
  const { gateway, ...settings } = validate(options, given);
  return (await startSimulator({ ...settings, gateway: gateway ? await loadGateway(gateway) : undefined })).sim;
}
