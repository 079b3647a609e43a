import type { FastifyInstance, FastifyRequest } from "fastify";
import * as z from "zod";
import { basicKeyOf } from "../../shared/credentials.ts";
import { HookladderError, invalidField } from "../../shared/errors.ts";
import { validate } from "../../shared/input/validate.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Tree } from "../../shared/paths.ts";
import { checkoutUrl, type StoredPayment } from "../../shared/payment.ts";
import { excerpt } from "../../shared/text.ts";
import type { ApiHost, PaymentApi } from "../api-host.ts";
import { answerRefusals, type ById, firstPayment, modeOfPrefixed } from "../api-parts.ts";
import { refundPayment } from "../refunds.ts";
import { callbacksOf } from "./callbacks.ts";
import { KEY_PREFIXES } from "./calls.ts";
import { hasSeveralTries, idsBehind, newIdOf, type Product, productOf } from "./details.ts";
import { ewalletChargeOf } from "./ewallets.ts";
import { invoiceOf, xenditRefundOf } from "./invoices.ts";
import { paymentRequestOf, paymentSessionOf } from "./payment-requests.ts";
import { XENDIT_READERS, xenditRefund } from "./requests.ts";

const API_VERSION = "2024-11-11";

const ERRORS: Record<string, [status: number, code: string]> = {
  unauthorized: [401, "INVALID_API_KEY"],
  not_simulated: [404, "NOT_FOUND"],
  idempotency_conflict: [409, "IDEMPOTENCY_ERROR"],
  not_paid: [400, "INELIGIBLE_TRANSACTION"],
  fully_refunded: [400, "MAXIMUM_REFUND_AMOUNT_REACHED"],
  amount_too_large: [400, "MAXIMUM_REFUND_AMOUNT_REACHED"],
  invalid_body: [400, "INVALID_JSON_FORMAT"],
};

function errorOf({ status, code, message }: HookladderError): [number, object] {
  const usual = status >= 500 ? "SERVER_ERROR" : status === 429 ? "RATE_LIMIT_EXCEEDED" : "API_VALIDATION_ERROR";
  const [sent, error_code] = ERRORS[code] ?? [
    status === 422 && code !== "staged_fault" ? 400 : status,
    /^[A-Z_]+$/.test(code) ? code : usual,
  ];
  return [sent, { error_code, message }];
}

const invoiceQuery = z.strictObject({
  external_id: z.string().optional(),
  statuses: z
    .unknown()
    .transform((given) =>
      String(given)
        .toUpperCase()
        .match(/[A-Z]+/g),
    )
    .optional(),
  limit: z.coerce.number().int().min(1).max(100).default(10),
});

function mountRoutes(app: FastifyInstance, host: ApiHost): void {
  const usual = host.options.product as Product;
  const modeOf = (request: FastifyRequest) => modeOfPrefixed(basicKeyOf(request.headers), KEY_PREFIXES, host.token);
  app.addHook("onRequest", async (request) => {
    modeOf(request);
    if (request.url.startsWith("/v3/") && request.headers["api-version"] !== API_VERSION)
      throw invalidField("api-version", `the header must be ${API_VERSION}`);
  });

  function find(request: FastifyRequest<ById>, product: Product, id = request.params.id): StoredPayment {
    const payment = firstPayment(host, product === "payment_request" ? idsBehind(id) : [id], modeOf(request));
    const made = payment?.details.product ?? product;
    if (payment && (made === product || (made === "session" && product === "payment_request"))) return payment;
    throw new HookladderError(
      404,
      product === "invoice" ? "INVOICE_NOT_FOUND_ERROR" : "DATA_NOT_FOUND",
      `There is no ${product.replace("_", " ")} ${excerpt(id)}.`,
    );
  }

  function view(product: Product, payment: StoredPayment): Tree {
    const url = checkoutUrl(host.baseUrl(), payment);
    if (product === "invoice") return invoiceOf(payment, url, host.now());
    return { session: paymentSessionOf, payment_request: paymentRequestOf, ewallet: ewalletChargeOf }[product](
      payment,
      payment.status,
      payment.paidAt ?? payment.createdAt,
      url,
    );
  }

  async function open(request: FastifyRequest, product: Product): Promise<Tree> {
    const { details, ...opening } = XENDIT_READERS[product](request.body ?? {});
    const key = request.headers["idempotency-key"]?.toString();
    const given = { ...opening, mode: modeOf(request), payment_id: newIdOf(product), details: { ...details, product } };
    const idempotency = key ? { mode: given.mode, key, request: request.body } : undefined;
    return view(product, (await host.payments.open(given, idempotency)).payment);
  }

  /** Only an invoice's ending is told. */
  async function end(request: FastifyRequest<ById>, product: Product): Promise<Tree> {
    const ended = await host.amend(find(request, product).publicId, ({ status }) => {
      const isOpen = status === "pending" || (status === "failed" && hasSeveralTries(product));
      if (!isOpen)
        throw new HookladderError(
          400,
          "INVALID_STATUS",
          `It has already ${status === "canceled" ? "been canceled" : status}.`,
        );
      return product === "invoice"
        ? { status: "expired", events: (payment, at) => callbacksOf(payment, product, "expired", at) }
        : { status: "canceled" };
    });
    return view(product, ended);
  }

  // The SDK adds a slash that the docs don't have.
  for (const url of ["/v2/invoices", "/v2/invoices/"]) {
    app.post(url, (request) => open(request, "invoice"));
    app.get(url, (request) => {
      const { external_id, statuses, limit } = validate(invoiceQuery, request.query);
      const { data } = host.payments.list({ external_id, mode: modeOf(request) }, LIMITS.pageSize, undefined);
      return data
        .filter((payment) => productOf(payment, usual) === "invoice")
        .map((payment) => view("invoice", payment))
        .filter(({ status }) => statuses?.includes(String(status)) ?? true)
        .slice(0, limit);
    });
  }
  app.get<ById>("/v2/invoices/:id", (request) => view("invoice", find(request, "invoice")));
  app.post<ById>("/invoices/:id/expire!", (request) => end(request, "invoice"));

  for (const [url, product] of [
    ["/v3/payment_requests", "payment_request"],
    ["/sessions", "session"],
  ] as const) {
    app.post(url, async (request, reply) => reply.code(201).send(await open(request, product)));
    app.get<ById>(`${url}/:id`, (request) => view(product, find(request, product)));
    app.post<ById>(`${url}/:id/cancel`, (request) => end(request, product));
  }

  app.post("/ewallets/charges", async (request, reply) => reply.code(202).send(await open(request, "ewallet")));
  app.get<ById>("/ewallets/charges/:id", (request) => view("ewallet", find(request, "ewallet")));

  app.post<ById>("/refunds", async (request) => {
    const { invoice_id, payment_request_id, reference_id, currency, ...asked } = validate(
      xenditRefund,
      request.body ?? {},
    );
    const id = invoice_id ?? payment_request_id;
    if (id === undefined) throw invalidField("payment_request_id", "is required, unless there is an invoice_id");
    const product = invoice_id === undefined ? "payment_request" : "invoice";
    const found = find(request, product, id);
    if (currency && currency !== found.currency)
      throw invalidField("currency", `must be the payment's, ${found.currency}`);
    const key = request.headers["idempotency-key"]?.toString();
    const { payment, refund } = await refundPayment(host, found.publicId, { ...asked, key, reference: reference_id });
    return xenditRefundOf(payment, product, refund);
  });
}

export const mountXenditApi: PaymentApi = (app, host) => {
  answerRefusals(app, host, errorOf);
  void app.register(async (scope) => mountRoutes(scope, host));
};
