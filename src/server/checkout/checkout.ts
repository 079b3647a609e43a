import type { FastifyInstance, FastifyReply } from "fastify";
import type { Engine } from "../../engine/engine.ts";
import type { CheckoutForm, CheckoutState } from "../../gateways/pages.ts";
import { FORM_BODY } from "../../gateways/signing/formats.ts";
import { codeOf } from "../../shared/errors.ts";
import { chosenOutcome } from "../../shared/input/fields.ts";
import { validate } from "../../shared/input/validate.ts";

interface ByToken {
  Params: { token: string };
}

/** The token in the path is all the authority that these need. */
export function mountCheckout(app: FastifyInstance, { payments, settler, settings: { gateway } }: Engine): void {
  async function sendPage(reply: FastifyReply, status: number, state: Partial<CheckoutState>): Promise<FastifyReply> {
    const { PAGE_POLICY, renderPage } = await import("./page.tsx");
    const page = renderPage(await gateway.loadCheckout?.(), state);
    return reply
      .code(status)
      .header("Content-Security-Policy", PAGE_POLICY)
      .type("text/html; charset=utf-8")
      .send(page);
  }

  app.removeAllContentTypeParsers();
  app.addContentTypeParser(FORM_BODY.contentType, { parseAs: "string" }, async (_: unknown, text: string) =>
    FORM_BODY.decode(text),
  );

  app.get<ByToken>("/p/:token", (request, reply) => {
    const payment = payments.byCheckoutToken(request.params.token);
    return sendPage(reply, payment ? 200 : 404, { payment });
  });

  app.post<ByToken & { Body: CheckoutForm | undefined }>("/p/:token", async ({ params, body: form = {} }, reply) => {
    const checkout = await gateway.loadCheckout?.();
    const payment = payments.byCheckoutToken(params.token);
    if (!payment) return sendPage(reply, 404, { payment });
    const { outcome } = validate(chosenOutcome, form);
    const isPaying = outcome === "succeeded" && payment.status === "pending";
    const read = checkout && isPaying ? checkout.read(payment, form) : { details: {} };
    if ("errors" in read) return sendPage(reply, 422, { payment, form, errors: read.errors });
    try {
      await settler.settle(payment.publicId, { outcome, details: read.details });
    } catch (error) {
      if (codeOf(error) !== "not_pending") throw error;
      return sendPage(reply, 409, { payment: payments.byRowId(payment.id) });
    }
    return reply.redirect(checkout?.returnUrl({ ...payment, status: outcome }) ?? payment.checkoutToken, 303);
  });
}
