import type { FastifyInstance } from "fastify";
import { codeOf, conflict, HookladderError, invalidField, messageOf } from "../../../shared/errors.ts";
import { check, validate } from "../../../shared/input/validate.ts";
import type { ApiHost } from "../../api-host.ts";
import { keyConflict, refundPayment } from "../../refunds.ts";
import { modeOf } from "./access.ts";
import { idempotencyKeyOf } from "./idempotency.ts";
import { objectIn, refundRequest } from "./requests.ts";
import { judgeUnknownFields } from "./unknown-fields.ts";
import { refundView } from "./views.ts";

/** That a payment with nothing left counts as exceeded, and not as unrefundable, is ours. */
function inProviderWords(error: unknown): never {
  const code = codeOf(error);
  if (code === "not_paid") throw conflict("not_refundable", messageOf(error));
  if (code !== "fully_refunded" && code !== "amount_too_large") throw error;
  throw invalidField("amount", messageOf(error), "refund_exceeds_amount");
}

export function mountRefunds(app: FastifyInstance, host: ApiHost): void {
  app.post("/refunds", async (request, reply) => {
    const [mode, key] = [modeOf(request), idempotencyKeyOf(request)];
    const earlier = key && host.refunds.byKey(mode, key);
    const read = check(refundRequest, request.body);
    if (earlier && ("problems" in read || read.value.transaction_id !== earlier.payment.publicId)) throw keyConflict();
    const body = validate(refundRequest, objectIn(request.body ?? {}));
    judgeUnknownFields(host, request, body);

    const { transaction_id, amount, reason } = body;
    const { publicId } = host.payments.find(transaction_id, mode);
    const made = await refundPayment(host, publicId, { amount, reason, key }).catch(inProviderWords);
    if (made.isNew && made.refund.status === "pending") {
      const message = `The processor gave no answer. The refund ${made.refund.id} holds its amount; don't retry.`;
      throw new HookladderError(502, "refund_unresolved", message);
    }
    return reply.code(made.isNew ? 201 : 200).send(refundView(made));
  });

  app.get<{ Params: { id: string } }>("/refunds/:id", (request) =>
    refundView(host.refunds.find(request.params.id, modeOf(request))),
  );
}
