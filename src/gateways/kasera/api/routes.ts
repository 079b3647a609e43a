// The provider's own API, under /v1.

import type { FastifyInstance, FastifyRequest } from "fastify";
import * as z from "zod";
import { bearerOf, isSameSecret } from "../../../shared/credentials.ts";
import { badInput, conflict, HookladderError, notFound } from "../../../shared/errors.ts";
import { chosenOutcome, instant } from "../../../shared/input/fields.ts";
import { check, refusalOf, validate } from "../../../shared/input/validate.ts";
import { excerpt } from "../../../shared/text.ts";
import { type Mode, PAYMENT_STATUSES } from "../../../shared/vocabulary.ts";
import type { ApiHost, PaymentApi } from "../../pages.ts";
import { METHODS, methodView } from "./methods.ts";
import { transactionView } from "./transaction.ts";
import { readTransactionRequest } from "./transaction-request.ts";

const MAX_IDEMPOTENCY_KEY_LENGTH = 255;

const listQuery = z.object({
  limit: z.coerce.number().int().min(1).max(100).catch(20),
  starting_after: z.string().optional(),
  status: z.enum(PAYMENT_STATUSES).optional(),
  external_id: z.string().optional(),
  merchant_ref: z.string().optional(),
  created_after: instant.optional(),
  created_before: instant.optional(),
});

const refundRequest = z.object({ transaction_id: z.string().min(1) });

function modeOfKey({ headers }: FastifyRequest, token: string | undefined): Mode {
  const [, mode, rest = ""] = /^kp_(test|live)_(.+)$/.exec(bearerOf(headers)) ?? [];
  if (mode && (!token || isSameSecret(rest, token))) return mode as Mode;
  const rule = token ? "followed by this simulator's token" : "followed by anything";
  throw new HookladderError(401, "unauthorized", `The bearer key must be kp_test_ or kp_live_, ${rule}.`);
}

function idempotencyOf({ headers, body }: FastifyRequest) {
  const key = headers["idempotency-key"]?.toString();
  if (key && key.length > MAX_IDEMPOTENCY_KEY_LENGTH) {
    throw new HookladderError(
      400,
      "invalid_idempotency_key",
      `Idempotency-Key must be at most ${MAX_IDEMPOTENCY_KEY_LENGTH} characters.`,
    );
  }
  return key ? { key, body } : undefined;
}

function mountKeyedRoutes(app: FastifyInstance, { payments, token, baseUrl, warn }: ApiHost): void {
  const modeOf = (request: FastifyRequest) => modeOfKey(request, token);
  app.addHook("onRequest", async (request) => void modeOf(request));

  app.post("/transactions", async (request, reply) => {
    const mode = modeOf(request);
    const idempotency = idempotencyOf(request);
    const { unknownFields, ...transaction } = readTransactionRequest(request.body, mode);
    if (unknownFields.length > 0)
      warn(`POST /v1/transactions ignored unknown fields: ${excerpt(unknownFields.join(", "), 400)}`);
    const { payment, isNew } = await payments.open({ ...transaction, mode }, idempotency);
    reply.code(isNew ? 201 : 200);
    return transactionView(payment, baseUrl());
  });

  app.get<{ Params: { id: string } }>("/transactions/:id", (request) =>
    transactionView(payments.find(request.params.id, modeOf(request)), baseUrl()),
  );

  app.get<{ Querystring: Record<string, unknown> }>("/transactions", (request) => {
    const query = check(
      listQuery,
      Object.fromEntries(Object.entries(request.query).filter(([, value]) => value !== "")),
    );
    if ("problems" in query) throw refusalOf(query.problems, "invalid_filter");
    const { limit, starting_after, ...filter } = query.value;
    const { data, has_more } = payments.list({ ...filter, mode: modeOf(request) }, limit, starting_after);
    return { data: data.map((payment) => transactionView(payment, baseUrl())), has_more };
  });

  app.get("/payment_methods", () => ({ data: METHODS.map(methodView) }));

  // Only card payments can be refunded, and this account has no cards.
  app.post("/refunds", (request) => {
    const { status } = payments.find(validate(refundRequest, request.body ?? {}).transaction_id, modeOf(request));
    if (status !== "succeeded") throw conflict("not_refundable", "This transaction has not been paid.");
    throw badInput("Only card payments can be refunded.", "refund_not_supported");
  });
  app.get("/refunds/:id", () => Promise.reject(notFound("No such refund.")));
}

export const mountPaymentApi: PaymentApi = (app, host) => {
  void app.register(async (scope) => mountKeyedRoutes(scope, host), { prefix: "/v1" });

  // The token in the path is all the authority that this needs.
  app.post<{ Params: { token: string } }>("/api/v1/checkout/:token/simulate-payment", async ({ params, body }) => {
    const payment = host.payments.byCheckoutToken(params.token);
    if (payment?.mode !== "test") throw notFound("No test payment has this checkout token.");
    const { outcome } = validate(chosenOutcome, body ?? {});
    await host.settle(payment.publicId, outcome);
    return { id: payment.publicId, status: outcome };
  });
};
