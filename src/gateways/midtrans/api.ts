import { randomUUID } from "node:crypto";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { basicKeyOf, isSameSecret } from "../../shared/credentials.ts";
import { HookladderError, invalidField, notFound } from "../../shared/errors.ts";
import { validate } from "../../shared/input/validate.ts";
import type { Tree } from "../../shared/paths.ts";
import { checkoutUrl, type StoredPayment } from "../../shared/payment.ts";
import { MINUTE_MS } from "../../shared/time.ts";
import type { Mode, PaymentStatus } from "../../shared/vocabulary.ts";
import type { ApiHost, PaymentApi } from "../api-host.ts";
import { answerRefusals, type ById, firstPayment, modeOfPrefixed } from "../api-parts.ts";
import { asUuid, derivedDigits, derivedHex } from "../ids.ts";
import { refundPayment } from "../refunds.ts";
import { KEY_PREFIXES } from "./calls.ts";
import { notification, wrongState } from "./notifications.ts";
import { midtransRefund, readCharge, readOrder } from "./requests.ts";
import { signatureKeyOf } from "./signing.ts";
import {
  CAPTURE_MS,
  decimal,
  type MidtransDetails,
  type MidtransPayment,
  methodOf,
  statusAt,
  type TransactionStatus,
  transactionIdOf,
  transactionOf,
} from "./transaction.ts";

type Known = StoredPayment & MidtransPayment;

const REUSABLE: PaymentStatus[] = ["expired", "canceled", "failed"];

const KEY_LIFE_MS = 5 * MINUTE_MS;

/** A Snap order is no transaction until its buyer has chosen a method. */
const isUnopened = ({ status, details: { product, method, isBegun } }: Known) =>
  product === "snap" && status === "pending" && !method && !isBegun;

const unknown = () => notFound("Transaction doesn't exist.");
const linesOf = ({ fields, message }: HookladderError) =>
  fields ? Object.entries(fields).map((pair) => pair.join(" ")) : [message];

/** The SDKs go by the code in the body. That the HTTP status agrees with it is our choice. */
function coreError(refusal: HookladderError): [number, object] {
  const { code, message, fields } = refusal;
  const status =
    code === "staged_fault"
      ? refusal.status
      : ({ 422: 400, 409: code === "idempotency_conflict" ? 406 : 412 }[refusal.status] ?? refusal.status);
  const said = fields
    ? { status_message: "One or more parameters in the payload is invalid.", validation_messages: linesOf(refusal) }
    : { status_message: message };
  return [status, { status_code: String(status), ...said, id: randomUUID() }];
}

/** Once a secret has been given, it is the only server key. Until then any that looks like one will do. */
function modeOfServerKey(host: ApiHost, key: string): Mode {
  const secrets = host.secrets();
  const known = key && secrets.find(({ secret }) => isSameSecret(key, secret));
  if (known) return known.mode;
  if (!secrets.some(({ wasGiven }) => wasGiven)) return modeOfPrefixed(key, KEY_PREFIXES, host.token);
  throw new HookladderError(
    401,
    "unauthorized",
    "The server key is unknown. It has to be the secret that signs the notifications.",
  );
}

function mountRoutes(app: FastifyInstance, host: ApiHost): void {
  const modeOf = (request: FastifyRequest) => modeOfServerKey(host, basicKeyOf(request.headers));
  const newestFor = (external_id: string, mode: Mode) =>
    host.payments.list({ external_id, mode }, 1, undefined).data[0];
  app.addHook("onRequest", async (request) => void modeOf(request));

  /** By its order's id, or by that of any of its tries. An earlier try was denied. */
  function find(request: FastifyRequest<ById>): Known {
    const [{ id }, mode] = [request.params, modeOf(request)];
    const byOrder = newestFor(id, mode);
    const payment: Known | undefined =
      byOrder ?? firstPayment(host, [id, `${id.slice(0, -2)}00`, id.slice(0, -2)], mode);
    if (!payment || isUnopened(payment)) throw unknown();
    const { attempt = 0 } = payment.details;
    if (byOrder || id === transactionIdOf(payment)) return payment;
    const earlier = id === payment.publicId ? 0 : Number.parseInt(id.slice(-2), 16);
    if (!(earlier < attempt)) throw unknown();
    return { ...payment, status: "failed", details: { ...payment.details, attempt: earlier, refunds: undefined } };
  }

  function view(payment: Known, status_message: string, status_code?: string): Tree {
    const status = statusAt(payment, host.now());
    const settledAt = (payment.paidAt ?? 0) + (methodOf(payment) === "credit_card" ? CAPTURE_MS : 0);
    const transaction = transactionOf(payment, status, settledAt);
    return {
      ...transaction,
      status_message,
      status_code: status_code ?? (status === "expire" ? "407" : status === "cancel" ? "200" : transaction.status_code),
    };
  }

  async function open(request: FastifyRequest, own: MidtransDetails, taken: HookladderError): Promise<Known> {
    const mode = modeOf(request);
    const opening = readOrder(request.body, request.headers, own);
    function admit() {
      const earlier = newestFor(opening.external_id ?? "", mode);
      if (earlier && !REUSABLE.includes(earlier.status)) throw taken;
    }
    const earlier = newestFor(opening.external_id ?? "", mode);
    const revoked = own.product === "snap" && earlier && isUnopened(earlier) ? earlier : undefined;
    if (!revoked) admit();
    host.admitRecipients(opening.details?.notify?.urls ?? [], mode, basicKeyOf(request.headers));
    if (revoked) await host.amend(revoked.publicId, (payment) => (isUnopened(payment) ? { status: "canceled" } : {}));
    return (await host.payments.open({ ...opening, mode, admit })).payment;
  }

  function end(
    request: FastifyRequest<ById>,
    status: "expired" | "canceled",
    from: TransactionStatus[],
  ): Promise<Known> {
    const found = find(request);
    return host.amend(found.publicId, (payment, now) => {
      const before = statusAt(found.status === "failed" ? found : payment, now);
      if (!from.includes(before)) throw wrongState(before);
      return { status, withdraws: true, events: (ended, at) => [notification(ended, statusAt(ended, at), at)] };
    });
  }

  /** A key that has had a success gets that answer again, whatever it asks. */
  function postOnce(url: string, handle: (request: FastifyRequest<ById>) => Promise<Tree>): void {
    app.post<ById>(url, async (request) => {
      const key = request.headers["idempotency-key"]?.toString();
      if (!key) return handle(request);
      const idempotency = { mode: modeOf(request), key, request: null, lifeMs: KEY_LIFE_MS };
      const answer = host.earlier<Tree>(idempotency)?.answer ?? (await handle(request));
      return host.run(() => ({ writes: [], answer }), idempotency);
    });
  }

  app.post("/snap/v1/transactions", {
    errorHandler(error, _, reply) {
      const refusal = host.refusalOf(error);
      void reply.code(coreError(refusal)[0]).send({ error_messages: linesOf(refusal) });
    },
    async handler(request, reply) {
      const payment = await open(
        request,
        { product: "snap" },
        invalidField("transaction_details.order_id", "has already been taken"),
      );
      reply.code(201);
      return { token: asUuid(derivedHex(payment.checkoutToken)), redirect_url: checkoutUrl(host.baseUrl(), payment) };
    },
  });

  postOnce("/v2/charge", async (request) => {
    const { details, isImmediate } = readCharge(request.body);
    const payment = await open(
      request,
      details,
      new HookladderError(406, "duplicate", "The order_id has already been used."),
    );
    const charged = isImmediate && (await host.charge(payment.publicId));
    if (charged && charged.status !== "pending") return view(charged, "Success, Credit Card transaction is successful");
    const url = checkoutUrl(host.baseUrl(), payment);
    if (details.method === "credit_card")
      return { ...view(payment, "Success, Credit Card transaction is successful"), redirect_url: url };
    if (details.method === "bank_transfer") return view(payment, "Success, Bank Transfer transaction is created");
    return {
      ...view(payment, "QRIS transaction is created"),
      actions: [{ name: "generate-qr-code", method: "GET", url }],
      qr_string: url,
    };
  });

  app.get<ById>("/v2/:id/status", (request) => {
    const transaction = view(find(request), "Success, transaction is found");
    return { ...transaction, signature_key: signatureKeyOf(transaction, basicKeyOf(request.headers)) };
  });
  postOnce("/v2/:id/expire", async (request) =>
    view(await end(request, "expired", ["pending"]), "Success, transaction has expired"),
  );
  postOnce("/v2/:id/cancel", async (request) =>
    view(await end(request, "canceled", ["pending", "capture"]), "Success, transaction is canceled"),
  );

  postOnce("/v2/:id/refund", async (request) => {
    const { refund_key, ...asked } = validate(midtransRefund, request.body ?? {});
    const found = find(request);
    if (found.status === "failed") throw wrongState("deny");
    const { payment, refund } = await refundPayment(host, found.publicId, {
      ...asked,
      key: refund_key,
      reference: refund_key,
    });
    const { refunds, ...transaction } = view(payment, "Success, refund request is approved");
    return {
      ...transaction,
      refund_chargeback_id: Number(derivedDigits(refund.id, 8)),
      refund_amount: decimal(refund.amount),
      refund_key: refund.reference ?? refund.id,
    };
  });
}

export const mountMidtransApi: PaymentApi = (app, host) => {
  answerRefusals(app, host, coreError);
  void app.register(async (scope) => mountRoutes(scope, host));
};
