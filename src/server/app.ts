import { randomUUID } from "node:crypto";
import Fastify, { type FastifyError, type FastifyInstance } from "fastify";
import type { Engine } from "../engine/engine.ts";
import { badInput, type HookladderError, messageOf, notFound } from "../shared/errors.ts";
import { withinLimits } from "../shared/json.ts";
import { LIMITS } from "../shared/limits.ts";
import { mountCheckout } from "./checkout/checkout.ts";
import { mountControl } from "./control/control.ts";
import { mountDashboard } from "./dashboard.ts";
import { refuseOtherSites } from "./guards.ts";
import { mountPaymentApi } from "./payment-api.ts";
import { refusalFor, sendRefusal } from "./refusals.ts";
import type { RouteSettings } from "./settings.ts";
import { type Sharing, share } from "./sharing.ts";

const SAFETY_HEADERS = {
  "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
  "X-Frame-Options": "DENY",
  "X-Content-Type-Options": "nosniff",
  "Referrer-Policy": "same-origin",
  "Cache-Control": "no-store",
};

function parseJson(text: string): unknown {
  try {
    return text.trim() === "" ? undefined : JSON.parse(text.trim());
  } catch (error) {
    throw badInput(`The body is not JSON: ${messageOf(error)}`, "invalid_body");
  }
}

function noCompiler(): never {
  throw new Error("Routes validate with zod, through mountRoute.");
}

export function buildApp(engine: Engine, settings: RouteSettings): FastifyInstance {
  const { token, publicUrl, log } = settings;
  const onError = (error: FastifyError | HookladderError, _: unknown, reply: Parameters<typeof sendRefusal>[0]) =>
    sendRefusal(reply, refusalFor(engine.noteDamage(error) ?? error, log));
  const app = Fastify({
    bodyLimit: LIMITS.requestBytes,
    forceCloseConnections: true,
    // Closing an idle connection can collide with its reuse, and fail a call that did nothing wrong.
    keepAliveTimeout: 0,
    genReqId: () => `req_${randomUUID()}`,
    routerOptions: { maxParamLength: 1000 },
    frameworkErrors: onError,
    // Without these Fastify loads Ajv, which is a quarter of its start-up.
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
  });

  // `curl -d` says that it sends a form, so every body is read as JSON.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "string" }, async (_: unknown, text: string) =>
    withinLimits(parseJson(text), "The body"),
  );
  app.setErrorHandler(onError);
  app.setNotFoundHandler(({ method, url }, reply) =>
    sendRefusal(reply, notFound(`No route ${method} ${url.split("?")[0]}.`)),
  );
  app.addHook("onRequest", (request, reply, done) => {
    reply.headers(SAFETY_HEADERS).header("X-Request-Id", request.id);
    done();
  });
  if (!token) app.addHook("onRequest", refuseOtherSites(publicUrl));

  const sharing: Sharing = { to: undefined };

  void app.register(async (scope) => mountControl(scope, engine, settings, sharing), { prefix: "/control" });
  void app.register((scope) => mountPaymentApi(share(scope, sharing), engine, settings));
  void app.register(async (scope) => mountCheckout(share(scope, sharing), engine));
  mountDashboard(app);
  return app;
}
