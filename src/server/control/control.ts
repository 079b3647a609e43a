import type { FastifyInstance } from "fastify";
import { checkedBy } from "../../control/requests.ts";
import { gatewayView } from "../../control/views.ts";
import type { Engine } from "../../engine/engine.ts";
import { validate } from "../../shared/input/validate.ts";
import { VERSION } from "../../shared/package-info.ts";
import { requireToken } from "../guards.ts";
import { mountRoute, type Route, route } from "../route.ts";
import type { RouteSettings } from "../settings.ts";
import { mountSharing, type Sharing } from "../sharing.ts";
import { accountRoutes } from "./account.ts";
import { clockRoutes } from "./clock.ts";
import { deliveryRoutes } from "./deliveries.ts";
import { endpointRoutes } from "./endpoints.ts";
import { apiFaultRoutes, faultRoutes } from "./faults.ts";
import { paymentRoutes } from "./payments.ts";
import { refundRoutes } from "./refunds.ts";
import { mountStream } from "./stream.ts";
import { subscriptionRoutes } from "./subscriptions.ts";

export function controlRoutes(engine: Engine, baseUrl: RouteSettings["baseUrl"]): Route[] {
  const health = route("GET /health", "Whether the simulator can work", {
    gives: "health",
    handle() {
      const failure = engine.storageFailure();
      if (failure) throw failure;
      return { status: "ok" as const, version: VERSION };
    },
  });
  const { settings } = engine;
  const gateway = route("GET /gateway", "Read the facts of the gateway that is played", {
    gives: "gatewayFacts",
    handle: () => gatewayView(settings.gateway, settings),
  });
  const checked = checkedBy(settings.gateway);
  return [
    health,
    gateway,
    ...endpointRoutes(engine, checked),
    ...faultRoutes(engine, checked),
    ...apiFaultRoutes(engine),
    ...paymentRoutes(engine, checked, baseUrl),
    ...refundRoutes(engine),
    ...subscriptionRoutes(engine),
    ...accountRoutes(engine, checked),
    ...deliveryRoutes(engine),
    ...clockRoutes(engine),
  ];
}

export function mountControl(
  app: FastifyInstance,
  engine: Engine,
  { token, baseUrl }: RouteSettings,
  sharing: Sharing,
): void {
  const routes = controlRoutes(engine, baseUrl);
  if (token) app.addHook("onRequest", requireToken(token));
  for (const definition of routes) mountRoute(app, definition);
  mountStream(app, engine);
  mountSharing(app, sharing);
  app.post("/guest-deliveries", async ({ body }) =>
    engine.copies.record(validate((await import("../../control/copied-delivery.ts")).copiedDelivery, body)),
  );
  app.get("/openapi.json", async () => (await import("./openapi.ts")).openApiDocument(routes, engine.settings.gateway));
}
