import * as requests from "../../control/requests.ts";
import type { Engine } from "../../engine/engine.ts";
import { type Route, route } from "../route.ts";

export function deliveryRoutes(engine: Engine): Route[] {
  const { log, onDemand } = engine;
  return [
    route({
      method: "GET",
      url: "/deliveries",
      summary: "List deliveries, newest first",
      query: requests.deliveryQuery,
      gives: "deliveryPage",
      handle: ({ query }) => log.list(query),
    }),
    route({
      method: "GET",
      url: "/deliveries/:id",
      summary: "Read a delivery with its body and attempts",
      gives: "deliveryDetail",
      handle: ({ id }) => log.detail(id),
    }),
    route({
      method: "GET",
      url: "/deliveries/:id/request",
      summary: "Sign a delivery's request afresh, without sending it",
      gives: "signedRequest",
      handle: ({ id }) => onDemand.signedRequest(id),
    }),
    route({
      method: "POST",
      url: "/deliveries/:id/resend",
      summary: "Send one extra attempt and wait for the answer",
      query: requests.resendQuery,
      gives: "deliveryDetail",
      handle: ({ id, query }) => (query.new_id ? onDemand.resendUnderNewId(id) : onDemand.resend(id)),
    }),
    route({
      method: "POST",
      url: "/deliveries/resend",
      summary: "Resend all that pass a filter",
      body: requests.bulkResend,
      gives: "bulkResend",
      handle: ({ body }) => onDemand.resendAll(body),
    }),
    route({
      method: "POST",
      url: "/deliveries/prune",
      summary: "Delete finished deliveries by age",
      body: requests.pruning,
      gives: "batchReceipt",
      handle: async ({ body }) => ({ count: await engine.prune(body.older_than) }),
    }),
    route({
      method: "GET",
      url: "/events/:id",
      summary: "Read every copy of an event",
      query: requests.eventQuery,
      gives: "eventDetail",
      handle: ({ id, query }) => onDemand.event(id, query.wait ?? false),
    }),
    route({
      method: "GET",
      url: "/summary",
      summary: "Count deliveries by status, with the success rate",
      query: requests.summaryQuery,
      gives: "summary",
      handle: ({ query }) => engine.summary(query.mode, query.window),
    }),
  ];
}
