import * as z from "zod";
import { openApiParts } from "../../../shared/openapi.ts";
import { VERSION } from "../../../shared/package-info.ts";
import * as requests from "./requests.ts";
import * as responses from "./responses.ts";

interface Operation {
  summary: string;
  query?: z.ZodType;
  /** With a body it creates something, and takes an idempotency key. */
  body?: z.ZodType;
  gives: z.ZodType;
  /** The codes that it has of its own, by status. */
  refusals?: Record<number, string[]>;
}

const OF_EVERY_ROUTE = { 401: ["unauthorized"], 429: ["rate_limited"], 500: ["internal"] };

const OF_EVERY_CREATE = {
  400: ["invalid_idempotency_key"],
  409: ["idempotency_conflict"],
  413: ["body_too_large"],
  422: ["invalid_body", "validation_failed", "unknown_field"],
};

const NOT_FOUND = { 404: ["not_found"] };

const PATHS: Record<string, Record<string, Operation>> = {
  "/v1/transactions": {
    post: {
      summary: "Create a transaction",
      body: requests.transactionRequest,
      gives: responses.transaction,
      refusals: {
        403: ["merchant_suspended"],
        422: [
          ...["amount_too_small", "amount_too_large", "expiry_too_short", "expiry_too_long", "order_items_mismatch"],
          ...["payment_method_unavailable", "customer_required", "buyer_name_required", "buyer_contact_required"],
          ...["delivery_date_required", "delivery_terms_not_shown"],
        ],
        429: ["unverified_count_cap", "unverified_amount_cap"],
      },
    },
    get: {
      summary: "List transactions, newest first",
      query: requests.transactionQuery,
      gives: responses.transactionPage,
      refusals: { 422: ["invalid_filter", "invalid_cursor"] },
    },
  },
  "/v1/transactions/{id}": {
    get: { summary: "Read a transaction", gives: responses.transaction, refusals: NOT_FOUND },
  },
  "/v1/payment_methods": { get: { summary: "List the enabled methods", gives: responses.methodList } },
  "/v1/refunds": {
    post: {
      summary: "Refund a card payment, in full or in part",
      body: requests.refundRequest,
      gives: responses.refund,
      refusals: {
        ...NOT_FOUND,
        409: ["not_refundable"],
        422: ["refund_not_supported", "refund_exceeds_amount"],
        502: ["refund_refused", "refund_unresolved"],
      },
    },
  },
  "/v1/refunds/{id}": { get: { summary: "Read a refund", gives: responses.refund, refusals: NOT_FOUND } },
};

const { json, parametersOf } = openApiParts();

function refusalsOf(...tables: Record<number, string[]>[]) {
  const statuses = new Set(tables.flatMap((table) => Object.keys(table).map(Number)));
  return Object.fromEntries(
    [...statuses].map((status) => {
      const codes = tables.flatMap((table) => table[status] ?? []);
      return [status, { description: codes.join(", "), content: json(responses.refusalWith(codes), "output") }];
    }),
  );
}

function describe(path: string, { summary, query, body, gives, refusals = {} }: Operation) {
  const content = json(gives, "output");
  const key = z.object({ "Idempotency-Key": z.string().max(requests.MAX_KEY_LENGTH).optional() });
  return {
    summary,
    parameters: [
      ...(path.includes("{id}") ? parametersOf("path", z.object({ id: z.string() })) : []),
      ...(query ? parametersOf("query", query) : []),
      ...(body ? parametersOf("header", key) : []),
    ],
    requestBody: body && { required: true, content: json(body, "input") },
    responses: {
      200: { description: body ? "What this idempotency key made before" : "Found", content },
      ...(body && { 201: { description: "Created", content } }),
      ...refusalsOf(OF_EVERY_ROUTE, body ? OF_EVERY_CREATE : {}, refusals),
    },
  };
}

export function openApiDocument(baseUrl: string): object {
  const paths = Object.entries(PATHS).map(([path, operations]) => [
    path,
    Object.fromEntries(Object.entries(operations).map(([method, operation]) => [method, describe(path, operation)])),
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "Kasera Pay's payment API, as Hookladder simulates it", version: VERSION },
    servers: [{ url: baseUrl }],
    components: { securitySchemes: { key: { type: "http", scheme: "bearer" } } },
    paths: Object.fromEntries(paths),
    security: [{ key: [] }],
  };
}
