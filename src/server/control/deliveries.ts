import * as requests from "../../control/requests.ts";
import type { Engine } from "../../engine/engine.ts";
import { type Route, route } from "../route.ts";

export function deliveryRoutes(engine: Engine): Route[] {
  const { log, onDemand } = engine;
  return [
    route("GET /deliveries", "List deliveries, newest first", {
      query: requests.deliveryQuery,
      gives: "deliveryPage",
      handle: ({ query }) => log.list(query),
    }),
    route("GET /deliveries/:id", "Read a delivery with its body and attempts", {
      gives: "deliveryDetail",
      handle: ({ id }) => log.detail(id),
    }),
    route("GET /deliveries/:id/request", "Sign a delivery's request afresh, without sending it", {
      gives: "signedRequest",
      handle: ({ id }) => onDemand.signedRequest(id),
    }),
    route("POST /deliveries/:id/resend", "Send one extra attempt and wait for the answer", {
      query: requests.resendQuery,
      gives: "deliveryDetail",
      handle: ({ id, query }) => (query.new_id ? onDemand.resendUnderNewId(id) : onDemand.resend(id)),
    }),
    route("POST /deliveries/resend", "Resend all that pass a filter", {
      body: requests.bulkResend,
      gives: "bulkResend",
      handle: ({ body }) => onDemand.resendAll(body),
    }),
    route("POST /deliveries/prune", "Delete finished deliveries by age", {
      body: requests.pruning,
      gives: "batchReceipt",
      handle: async ({ body }) => ({ count: await engine.prune(body.older_than) }),
    }),
    route("GET /events/:id", "Read every copy of an event", {
      query: requests.eventQuery,
      gives: "eventDetail",
      handle: ({ id, query }) => onDemand.event(id, query.wait ?? false),
    }),
    route("GET /summary", "Count deliveries by status, with the success rate", {
      query: requests.summaryQuery,
      gives: "summary",
      handle: ({ query }) => engine.summary(query.mode, query.window),
    }),
  ];
}
