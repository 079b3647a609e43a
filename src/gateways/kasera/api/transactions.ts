import type { FastifyInstance } from "fastify";
import { HookladderError } from "../../../shared/errors.ts";
import { check, refusalOf, validate } from "../../../shared/input/validate.ts";
import type { StoredPayment } from "../../../shared/payment.ts";
import type { ApiHost } from "../../api-host.ts";
import { accountOf, countCall, modeOf } from "./access.ts";
import { idempotencyKeyOf } from "./idempotency.ts";
import { openingOf } from "./opening.ts";
import { objectIn, transactionQuery, transactionRequest } from "./requests.ts";
import { judgeUnknownFields } from "./unknown-fields.ts";
import { transactionView } from "./views.ts";

export function mountTransactions(app: FastifyInstance, host: ApiHost): void {
  const { payments } = host;
  const view = (payment: StoredPayment) => transactionView(payment, host.baseUrl());

  app.post("/transactions", async (request, reply) => {
    const [mode, key] = [modeOf(request), idempotencyKeyOf(request)];
    const idempotency = key ? { mode, key, request: request.body } : undefined;
    // A replay creates nothing, so it holds whatever has become of the account since.
    const earlier = idempotency && payments.byKey(idempotency);
    if (earlier) return view(earlier);
    if (accountOf(host).suspended) throw new HookladderError(403, "merchant_suspended", "This account is suspended.");
    const body = validate(transactionRequest, objectIn(request.body));
    judgeUnknownFields(host, request, body);
    const { payment, isNew } = await payments.open(openingOf(host, body, mode), idempotency);
    return reply.code(isNew ? 201 : 200).send(view(payment));
  });

  app.get<{ Params: { id: string } }>("/transactions/:id", (request, reply) => {
    const payment = payments.find(request.params.id, modeOf(request));
    countCall(host, "read_limit", payment.publicId, reply);
    return view(payment);
  });

  app.get("/transactions", (request) => {
    const query = check(transactionQuery, request.query);
    if ("problems" in query) throw refusalOf(query.problems, "invalid_filter");
    const { limit, starting_after, ...filter } = query.value;
    const { data, has_more } = payments.list({ ...filter, mode: modeOf(request) }, limit, starting_after);
    return { data: data.map(view), has_more };
  });
}
