// The provider's own API, under /v1.

import type { FastifyInstance } from "fastify";
import { codeOf, HookladderError, notFound } from "../../../shared/errors.ts";
import { chosenOutcome } from "../../../shared/input/fields.ts";
import { validate } from "../../../shared/input/validate.ts";
import type { ApiHost, PaymentApi } from "../../api-host.ts";
import { accountOf, admitCall } from "./access.ts";
import { enabledMethods } from "./opening.ts";
import { mountRefunds } from "./refunds.ts";
import { mountTransactions } from "./transactions.ts";
import { methodView } from "./views.ts";

/** What the provider calls the statuses that any route can answer with. */
const STAGED_CODES: Record<number, string> = { 401: "unauthorized", 429: "rate_limited", 500: "internal" };

function mountKeyedRoutes(app: FastifyInstance, host: ApiHost): void {
  app.addHook("onRequest", async (request, reply) => {
    // Every body is read as JSON, and Fastify would answer a malformed type with a 415, which the provider never gives.
    delete request.raw.headers["content-type"];
    admitCall(host, request, reply);
  });
  app.setErrorHandler((error) => {
    if (codeOf(error) !== "staged_fault") throw error;
    const { status, code, message } = host.refusalOf(error);
    throw new HookladderError(status, STAGED_CODES[status] ?? code, message);
  });
  mountTransactions(app, host);
  mountRefunds(app, host);
  app.get("/payment_methods", () => ({ data: enabledMethods(accountOf(host)).map(methodView) }));
  app.all("/*", ({ method, url }) => {
    throw notFound(`No route ${method} ${url.split("?")[0]}. It isn't simulated.`);
  });
}

export const mountPaymentApi: PaymentApi = (app, host) => {
  void app.register(async (scope) => mountKeyedRoutes(scope, host), { prefix: "/v1" });
  app.get("/v1/openapi.json", async () => (await import("./openapi.ts")).openApiDocument(host.baseUrl()));

  // The token in the path is all the authority that this needs.
  app.post<{ Params: { token: string } }>("/api/v1/checkout/:token/simulate-payment", async ({ params, body }) => {
    const payment = host.payments.byCheckoutToken(params.token);
    if (payment?.mode !== "test") throw notFound("No test payment has this checkout token.");
    const { outcome } = validate(chosenOutcome, body ?? {});
    await host.settle(payment.publicId, outcome);
    return { id: payment.publicId, status: outcome };
  });
};
