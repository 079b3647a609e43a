import type { FastifyInstance, FastifyReply } from "fastify";
import type { Engine } from "../../engine/engine.ts";
import type { CheckoutForm, CheckoutState } from "../../gateways/checkout.ts";
import { isPayable, leaveWaiting } from "../../gateways/model/amend.ts";
import { settlePayment } from "../../gateways/model/settle.ts";
import { FORM_BODY } from "../../gateways/signing/formats.ts";
import { codeOf } from "../../shared/errors.ts";
import { chosenOutcome } from "../../shared/input/fields.ts";
import { validate } from "../../shared/input/validate.ts";
import type { StoredPayment } from "../../shared/payment.ts";

interface ByToken {
  Params: { token: string };
}

/** The token in the path is all the authority that these need. */
export function mountCheckout(app: FastifyInstance, { payments, commands, settings }: Engine): void {
  const { gateway } = settings;

  async function sendPage(reply: FastifyReply, status: number, state: Partial<CheckoutState>): Promise<FastifyReply> {
    const { PAGE_POLICY, renderPage } = await import("./page.tsx");
    const page = renderPage(
      gateway,
      await gateway.loadCheckout?.(),
      state,
      state.payment !== undefined && isPayable(gateway, state.payment),
    );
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
    const { outcome } = form.outcome === "later" ? { outcome: undefined } : validate(chosenOutcome, form);
    const isRead = isPayable(gateway, payment) && (outcome === "succeeded" || checkout?.readsEveryEnding);
    const read = checkout && isRead ? checkout.read(payment, form) : { details: {} };
    if ("errors" in read) return sendPage(reply, 422, { payment, form, errors: read.errors });
    const [{ publicId }, { details }] = [payment, read];
    const chooseLater = (current: StoredPayment) => {
      const later = checkout?.later?.({ ...current, details: { ...current.details, ...details } });
      return later && { ...details, ...later };
    };
    try {
      if (outcome)
        await commands.run(settlePayment(settings.gateway, publicId, { outcome, details, isAnotherTry: true }));
      else await commands.run(leaveWaiting(gateway, publicId, chooseLater));
    } catch (error) {
      if (codeOf(error) !== "not_pending") throw error;
      return sendPage(reply, 409, { payment: payments.byRowId(payment.id) });
    }
    return reply.redirect(checkout?.returnUrl(payments.byRowId(payment.id)) ?? payment.checkoutToken, 303);
  });
}
