import type { FastifyInstance, FastifyRequest } from "fastify";
import { basicKeyOf, bearerOf } from "../../shared/credentials.ts";
import { badInput, HookladderError, invalidField } from "../../shared/errors.ts";
import { validate } from "../../shared/input/validate.ts";
import type { Tree } from "../../shared/paths.ts";
import { checkoutUrl, type PaymentOpening, type StoredPayment } from "../../shared/payment.ts";
import { excerpt } from "../../shared/text.ts";
import type { ApiHost, PaymentApi } from "../api-host.ts";
import { answerRefusals, type ById, firstPayment, modeOfPrefixed } from "../api-parts.ts";
import { plainIds } from "../ids.ts";
import { refundPayment } from "../refunds.ts";
import { JSON_BODY } from "../signing/formats.ts";
import { KEY_PREFIXES } from "./calls.ts";
import { idsWithStem, type StripeDetails, type StripePayment, stemOf } from "./details.ts";
import { disputeOf } from "./disputes.ts";
import { stripeEvents } from "./events.ts";
import { chargeOf, intentOf, lineItemsOf, refundOf, sessionOf, stageOf } from "./objects.ts";
import type { StripeOptions } from "./options.ts";
import { expansion, parseForm, readIntent, readSession, refundRequest, sessionQuery } from "./requests.ts";

const PAYMENT_IDS = plainIds("");
const CODES: Record<string, string | undefined> = {
  validation_failed: undefined,
  unauthorized: undefined,
  not_paid: undefined,
  fully_refunded: "charge_already_refunded",
  not_found: "resource_missing",
};

function errorOf({ status, code, message, fields = {} }: HookladderError): [number, object] {
  const type =
    code === "idempotency_conflict" ? "idempotency_error" : status >= 500 ? "api_error" : "invalid_request_error";
  const [path, cause] = Object.entries(fields)[0] ?? [];
  const error = {
    code: cause === "is required" ? "parameter_missing" : code in CODES ? CODES[code] : code,
    message,
    param: path?.replace(/\.([^.]+)/g, "[$1]"),
    type,
  };
  return [code !== "staged_fault" && (status === 409 || status === 422) ? 400 : status, { error }];
}

const noSuch = (kind: string, id: string, param = "id") =>
  new HookladderError(404, "resource_missing", `No such ${kind}: '${excerpt(id)}'`, { [param]: "is unknown" });

function mountRoutes(app: FastifyInstance, host: ApiHost): void {
  const options = host.options as StripeOptions;
  const { events } = stripeEvents(options);
  const modeOf = (request: FastifyRequest) =>
    modeOfPrefixed(bearerOf(request.headers) || basicKeyOf(request.headers), KEY_PREFIXES, host.token);
  const keyOf = ({ headers }: FastifyRequest) => headers["idempotency-key"]?.toString();
  app.addHook("onRequest", async (request) => void modeOf(request));

  function find(request: FastifyRequest<ById>, kind: string, id = request.params.id, param?: string): StoredPayment {
    const payment = firstPayment(host, kind === "checkout.session" ? [id] : idsWithStem(stemOf(id)), modeOf(request));
    const prefix = { payment_intent: "pi_", charge: "ch_", dispute: "du_" }[kind];
    const isThatKind = prefix ? id.startsWith(prefix) : payment?.details.product !== "intent";
    if (!payment || !isThatKind || (kind === "charge" && payment.status !== "succeeded")) throw noSuch(kind, id, param);
    return payment;
  }

  const expandedBy = ({ body, url }: FastifyRequest) =>
    validate(expansion, body ?? parseForm(url.split("?")[1] ?? "")).expand;

  function intentView(payment: StoredPayment, expand: string[]): Tree {
    const intent = intentOf(payment, stageOf(payment));
    return expand.includes("latest_charge") && intent.latest_charge
      ? { ...intent, latest_charge: chargeOf(payment) }
      : intent;
  }

  function sessionView(payment: StoredPayment, expand: string[]): Tree {
    const session = sessionOf(payment, stageOf(payment), checkoutUrl(host.baseUrl(), payment));
    const within = (name: string) =>
      expand.flatMap((path) => (path.split(".")[0] === name ? [path.slice(name.length + 1)] : []));
    if (within("line_items").length > 0) session.line_items = lineItemsOf(payment);
    if (within("payment_intent").length > 0 && session.payment_intent)
      session.payment_intent = intentView(payment, within("payment_intent"));
    return session;
  }

  /** A key that is known gives the payment as it was when it was made, as Stripe replays its first answer. */
  async function open(request: FastifyRequest, prefix: string, opening: PaymentOpening): Promise<StoredPayment> {
    const key = keyOf(request);
    const idempotency = key ? { mode: modeOf(request), key, request: [request.url, request.body] } : undefined;
    const { payment } = await host.payments.open(
      { ...opening, mode: modeOf(request), payment_id: prefix + PAYMENT_IDS.make() },
      idempotency,
    );
    return { ...payment, status: "pending", details: opening.details ?? {} };
  }

  function end(
    request: FastifyRequest,
    { publicId }: StoredPayment,
    refusalFor: (payment: StoredPayment) => HookladderError | undefined,
  ) {
    const endedWith = keyOf(request);
    return host.amend(publicId, (payment: StoredPayment & StripePayment) => {
      if (endedWith && payment.details.endedWith === endedWith) return {};
      const refusal = refusalFor(payment);
      if (refusal) throw refusal;
      return {
        status: "expired",
        details: { endedWith } as StripeDetails,
        events: (ended, at) => events(ended, "expired", at),
      };
    });
  }

  app.post("/checkout/sessions", async (request) => {
    const expand = expandedBy(request);
    return sessionView(await open(request, `cs_${modeOf(request)}_`, readSession(request.body ?? {}, options)), expand);
  });
  // A refund and a dispute name only the intent, so this is how their handlers find the order.
  app.get("/checkout/sessions", (request) => {
    const { payment_intent } = validate(sessionQuery, parseForm(request.url.split("?")[1] ?? ""));
    const payment = firstPayment(host, idsWithStem(stemOf(payment_intent)), modeOf(request));
    const expand = expandedBy(request).map((path) => path.replace(/^data\./, ""));
    const data = payment && payment.details.product !== "intent" ? [sessionView(payment, expand)] : [];
    return { object: "list", data, has_more: false, url: "/v1/checkout/sessions" };
  });
  app.get<ById>("/checkout/sessions/:id", (request) =>
    sessionView(find(request, "checkout.session"), expandedBy(request)),
  );
  app.get<ById>("/checkout/sessions/:id/line_items", (request) => lineItemsOf(find(request, "checkout.session")));
  app.post<ById>("/checkout/sessions/:id/expire", async (request) => {
    const ended = await end(request, find(request, "checkout.session"), (payment) => {
      const { status } = sessionOf(payment, stageOf(payment));
      return status === "open"
        ? undefined
        : badInput(`Only an open Checkout Session can be expired, and this one is ${status}.`, "validation_failed");
    });
    return sessionView(ended, []);
  });

  app.post("/payment_intents", async (request) => {
    const { isConfirmed, ...opening } = readIntent(request.body ?? {});
    const payment = await open(request, "pi_", opening);
    return intentView(isConfirmed ? await host.charge(payment.publicId) : payment, expandedBy(request));
  });
  app.get<ById>("/payment_intents/:id", (request) => intentView(find(request, "payment_intent"), expandedBy(request)));
  app.post<ById>("/payment_intents/:id/cancel", async (request) => {
    const ended = await end(request, find(request, "payment_intent"), (payment) => {
      const { status } = intentOf(payment, stageOf(payment));
      return status === "requires_payment_method" || status === "requires_action"
        ? undefined
        : badInput(
            `This PaymentIntent can't be canceled, because its status is ${status}.`,
            "payment_intent_unexpected_state",
          );
    });
    return intentView(ended, []);
  });
  app.get<ById>("/charges/:id", (request) => chargeOf(find(request, "charge")));

  app.get<ById>("/disputes/:id", (request) => {
    const payment = find(request, "dispute");
    if (!payment.details.dispute) throw noSuch("dispute", request.params.id);
    return disputeOf(payment, payment.details.dispute);
  });

  app.get<ById>("/events/:id", (request) => {
    const event = JSON_BODY.decode(host.eventBody(request.params.id) ?? "");
    if (event?.livemode !== (modeOf(request) === "live")) throw noSuch("event", request.params.id);
    return event;
  });

  app.post<ById>("/refunds", async (request) => {
    const { payment_intent, charge, ...asked } = validate(refundRequest, request.body ?? {});
    const [kind, id] = charge === undefined ? ["payment_intent", payment_intent] : ["charge", charge];
    if (id === undefined) throw invalidField(kind, "is required");
    const { payment, refund } = await refundPayment(host, find(request, kind, id, kind).publicId, {
      ...asked,
      key: keyOf(request),
    });
    return refundOf(payment, refund);
  });
  app.get<ById>("/refunds/:id", (request) => {
    const { id } = request.params;
    const payment = firstPayment(host, idsWithStem(id.replace(/^re_|_\d+$/g, "")), modeOf(request));
    const refund = payment?.details.refunds?.find((each) => each.id === id);
    if (!payment || !refund) throw noSuch("refund", id);
    return refundOf(payment, refund);
  });
}

export const mountStripeApi: PaymentApi = (app, host) => {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "string" }, async (_: unknown, text: string) => parseForm(text));
  answerRefusals(app, host, errorOf);
  void app.register(async (scope) => mountRoutes(scope, host), { prefix: "/v1" });
};
