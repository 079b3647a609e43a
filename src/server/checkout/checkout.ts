import type { FastifyInstance, FastifyReply } from "fastify";
import * as z from "zod";
import type { Engine } from "../../engine/engine.ts";
import { returnUrl } from "../../gateways/kasera/api/transaction.ts";
import { type Form, readForm } from "../../gateways/kasera/checkout/form.ts";
import { codeOf, notFound } from "../../shared/errors.ts";
import { outcome as outcomeField } from "../../shared/input/fields.ts";
import { validate } from "../../shared/input/validate.ts";
import type { PageState } from "./page.tsx";

interface ByToken {
  Params: { token: string };
}

const chosenOutcome = z.object({ outcome: outcomeField.default("succeeded") });

async function sendPage(reply: FastifyReply, status: number, state: PageState): Promise<FastifyReply> {
  const { PAGE_POLICY, renderPage } = await import("./page.tsx");
  return reply
    .code(status)
    .header("Content-Security-Policy", PAGE_POLICY)
    .type("text/html; charset=utf-8")
    .send(renderPage(state));
}

function mountPage(app: FastifyInstance, { payments, settler }: Engine): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(
    "application/x-www-form-urlencoded",
    { parseAs: "string" },
    async (_: unknown, text: string) => Object.fromEntries(new URLSearchParams(text)),
  );

  app.get<ByToken>("/p/:token", (request, reply) => {
    const payment = payments.byCheckoutToken(request.params.token);
    return sendPage(reply, payment ? 200 : 404, { payment });
  });

  app.post<ByToken & { Body: Form | undefined }>("/p/:token", async ({ params, body: form = {} }, reply) => {
    const payment = payments.byCheckoutToken(params.token);
    if (!payment) return sendPage(reply, 404, { payment });
    const { outcome } = validate(chosenOutcome, form);
    const read = outcome === "succeeded" && payment.status === "pending" ? readForm(payment, form) : { details: {} };
    if ("errors" in read) return sendPage(reply, 422, { payment, form, errors: read.errors });
    try {
      await settler.settle(payment.publicId, { outcome, details: read.details });
    } catch (error) {
      if (codeOf(error) !== "not_pending") throw error;
      return sendPage(reply, 409, { payment: payments.byRowId(payment.id) });
    }
    return reply.redirect(returnUrl({ ...payment, status: outcome }) ?? payment.checkoutToken, 303);
  });
}

/** The token in the path is all the authority that these need. */
export function mountCheckout(app: FastifyInstance, engine: Engine): void {
  app.post<ByToken>("/api/v1/checkout/:token/simulate-payment", async ({ params, body }) => {
    const payment = engine.payments.byCheckoutToken(params.token);
    if (payment?.mode !== "test") throw notFound("No test payment has this checkout token.");
    const { outcome } = validate(chosenOutcome, body ?? {});
    await engine.settler.settle(payment.publicId, { outcome });
    return { id: payment.publicId, status: outcome };
  });
  void app.register(async (scope) => mountPage(scope, engine));
}
