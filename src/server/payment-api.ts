import type { FastifyInstance } from "fastify";
import type { Engine } from "../engine/engine.ts";
import type { RouteSettings } from "./settings.ts";

export async function mountPaymentApi(
  scope: FastifyInstance,
  engine: Engine,
  { token, baseUrl, log }: RouteSettings,
): Promise<void> {
  const mount = await engine.settings.gateway.loadApi?.();
  // Before the answer leaves, so that whoever has it also knows of the call.
  scope.addHook("onSend", async ({ method, url }, { statusCode }) => {
    engine.notices.emit("apiCall", { method, url, status: statusCode });
  });
  mount?.(scope, {
    token,
    baseUrl,
    warn: log.warn,
    payments: engine.payments,
    settle: (id, outcome) => engine.settler.settle(id, { outcome }),
  });
}
