import type { FastifyInstance, FastifyReply } from "fastify";
import type { ComponentChildren } from "preact";
import type { Engine } from "../../engine/engine.ts";
import type { CheckoutForm, CheckoutState } from "../../gateways/checkout.ts";
import { isPayable, leaveWaiting } from "../../gateways/model/amend.ts";
import { settlePayment } from "../../gateways/model/settle.ts";
import { FORM_BODY } from "../../gateways/signing/formats.ts";
import { codeOf, HookladderError } from "../../shared/errors.ts";
import { chosenOutcome } from "../../shared/input/fields.ts";
import { validate } from "../../shared/input/validate.ts";
import type { StoredPayment } from "../../shared/payment.ts";

interface ByToken {
  Params: { token: string };
}

async function sendHtml(reply: FastifyReply, status: number, ...page: [string, string, ComponentChildren]) {
  const { PAGE_POLICY, renderPage } = await import("./page.tsx");
  return reply
    .code(status)
    .header("Content-Security-Policy", PAGE_POLICY)
    .type("text/html; charset=utf-8")
    .send(renderPage(...page));
}

/** What a command found wrong with the buyer's form. */
function errorsIn(error: unknown): CheckoutForm {
  if (!(error instanceof HookladderError) || error.status >= 500) throw error;
  return error.fields ?? { form: error.message };
}

function mountPages(app: FastifyInstance, { commands, state, settings }: Engine): void {
  for (const [name, load] of Object.entries(settings.gateway.pages ?? {})) {
    const show = async (reply: FastifyReply, id: string, errors?: CheckoutForm) => {
      const { title, render } = await load();
      const contents = render(state, id, errors ?? {});
      return sendHtml(reply, contents === undefined ? 404 : errors ? 422 : 200, title, title, contents);
    };
    app.get<ByToken>(`/${name}/:token`, ({ params }, reply) => show(reply, params.token));
    app.post<ByToken & { Body?: CheckoutForm }>(`/${name}/:token`, async ({ params: { token }, body = {} }, reply) => {
      try {
        const { next = token, problem } = await commands.run((await load()).submit(token, body));
        return problem ? await show(reply, token, { form: problem }) : reply.redirect(next, 303);
      } catch (error) {
        return show(reply, token, errorsIn(error));
      }
    });
  }
}

/** The token in the path is all the authority that these need. */
export function mountCheckout(app: FastifyInstance, engine: Engine): void {
  const { payments, commands, settings } = engine;
  const { gateway } = settings;

  async function sendPage(reply: FastifyReply, status: number, state: Partial<CheckoutState>): Promise<FastifyReply> {
    const { checkoutOf } = await import("./page.tsx");
    const isOpen = state.payment !== undefined && isPayable(gateway, state.payment);
    const contents = checkoutOf(gateway, await gateway.loadCheckout?.(), state, isOpen);
    return sendHtml(reply, status, "checkout", "payment", contents);
  }

  app.removeAllContentTypeParsers();
  app.addContentTypeParser(FORM_BODY.contentType, { parseAs: "string" }, async (_: unknown, text: string) =>
    FORM_BODY.decode(text),
  );

  mountPages(app, engine);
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
      if (codeOf(error) !== "not_pending") return sendPage(reply, 422, { payment, form, errors: errorsIn(error) });
      return sendPage(reply, 409, { payment: payments.byRowId(payment.id) });
    }
    return reply.redirect(checkout?.returnUrl(payments.byRowId(payment.id)) ?? payment.checkoutToken, 303);
  });
}
