import * as requests from "../../control/requests.ts";
import { endpointView, secretView } from "../../control/views.ts";
import type { Engine } from "../../engine/engine.ts";
import { DEFAULT_PAGE_SIZE } from "../../engine/log/delivery-log.ts";
import { invalidField } from "../../shared/errors.ts";
import type { EndpointRecord } from "../../store/endpoints.ts";
import { type Route, route } from "../route.ts";

export function endpointRoutes(
  { endpoints, onDemand, now, settings }: Engine,
  checked: requests.CheckedRequests,
): Route[] {
  const view = (endpoint: EndpointRecord) => endpointView(endpoint, now(), settings.gateway);
  return [
    route("POST /endpoints", "Add an endpoint", {
      body: checked.newEndpoint,
      gives: "endpointWithSecret",
      status: 201,
      handle({ body }) {
        const endpoint = endpoints.add(body);
        return { ...view(endpoint), secret: endpoint.secret, warning: endpoints.warnOfSharedSecret(endpoint) };
      },
    }),
    route("GET /endpoints", "List endpoints, newest first", {
      query: requests.endpointQuery,
      gives: "endpointPage",
      handle({ query: { mode, limit = DEFAULT_PAGE_SIZE, starting_after } }) {
        const cursor = endpoints.all.find(({ publicId }) => publicId === starting_after);
        if (starting_after && !cursor)
          throw invalidField("starting_after", "is not an endpoint's id", "invalid_cursor");
        const rest = endpoints
          .list(mode)
          .filter(({ id }) => !cursor || id < cursor.id)
          .reverse();
        return { data: rest.slice(0, limit).map(view), has_more: rest.length > limit };
      },
    }),
    route("GET /endpoints/:id", "Read an endpoint, by id or by name", {
      query: requests.inMode,
      gives: "endpoint",
      handle: ({ id, query }) => view(endpoints.find(id, query.mode)),
    }),
    route("PATCH /endpoints/:id", "Change, disable or enable an endpoint", {
      query: requests.inMode,
      body: checked.endpointChanges,
      gives: "endpoint",
      handle({ id, query, body }) {
        const endpoint = endpoints.find(id, query.mode);
        endpoints.update(endpoint, body);
        return view(endpoint);
      },
    }),
    route("DELETE /endpoints/:id", "Remove an endpoint and fail its unfinished deliveries", {
      query: requests.inMode,
      gives: "endpoint",
      handle({ id, query }) {
        const endpoint = endpoints.find(id, query.mode);
        const lastView = view(endpoint);
        endpoints.remove(endpoint);
        return lastView;
      },
    }),
    route("GET /endpoints/:id/secret", "Read an endpoint's secret", {
      query: requests.inMode,
      gives: "endpointSecret",
      handle: ({ id, query }) => secretView(endpoints.find(id, query.mode), now()),
    }),
    route("POST /endpoints/:id/rotate", "Replace the secret; both sign for the gateway's grace", {
      query: requests.inMode,
      body: checked.rotation,
      gives: "endpointSecret",
      handle({ id, query, body }) {
        const endpoint = endpoints.find(id, query.mode);
        endpoints.rotate(endpoint, body.secret);
        return { ...secretView(endpoint, now()), warning: endpoints.warnOfSharedSecret(endpoint) };
      },
    }),
    route("POST /endpoints/:id/ping", "Send the gateway's ping and wait for the answer", {
      query: requests.inMode,
      gives: "deliveryDetail",
      handle: ({ id, query }) => onDemand.ping(endpoints.find(id, query.mode)),
    }),
  ];
}
