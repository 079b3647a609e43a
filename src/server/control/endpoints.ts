import * as requests from "../../control/requests.ts";
import { endpointView, secretView } from "../../control/views.ts";
import type { Engine } from "../../engine/engine.ts";
import { DEFAULT_PAGE_SIZE } from "../../engine/log/delivery-log.ts";
import { invalidField } from "../../shared/errors.ts";
import { type Route, route } from "../route.ts";

export function endpointRoutes({ endpoints, onDemand, now }: Engine): Route[] {
  return [
    route({
      method: "POST",
      url: "/endpoints",
      summary: "Add an endpoint",
      body: requests.newEndpoint,
      gives: "endpointWithSecret",
      status: 201,
      handle({ body }) {
        const endpoint = endpoints.add(body);
        return { ...endpointView(endpoint, now()), secret: endpoint.secret };
      },
    }),
    route({
      method: "GET",
      url: "/endpoints",
      summary: "List endpoints, newest first",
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
        return { data: rest.slice(0, limit).map((each) => endpointView(each, now())), has_more: rest.length > limit };
      },
    }),
    route({
      method: "GET",
      url: "/endpoints/:id",
      summary: "Read an endpoint, by id or by name",
      query: requests.inMode,
      gives: "endpoint",
      handle: ({ id, query }) => endpointView(endpoints.find(id, query.mode), now()),
    }),
    route({
      method: "PATCH",
      url: "/endpoints/:id",
      summary: "Change, disable or enable an endpoint",
      query: requests.inMode,
      body: requests.endpointChanges,
      gives: "endpoint",
      handle({ id, query, body }) {
        const endpoint = endpoints.find(id, query.mode);
        endpoints.update(endpoint, body);
        return endpointView(endpoint, now());
      },
    }),
    route({
      method: "DELETE",
      url: "/endpoints/:id",
      summary: "Remove an endpoint and fail its unfinished deliveries",
      query: requests.inMode,
      gives: "endpoint",
      handle({ id, query }) {
        const endpoint = endpoints.find(id, query.mode);
        const lastView = endpointView(endpoint, now());
        endpoints.remove(endpoint);
        return lastView;
      },
    }),
    route({
      method: "GET",
      url: "/endpoints/:id/secret",
      summary: "Read an endpoint's secret",
      query: requests.inMode,
      gives: "endpointSecret",
      handle: ({ id, query }) => secretView(endpoints.find(id, query.mode), now()),
    }),
    route({
      method: "POST",
      url: "/endpoints/:id/rotate",
      summary: "Replace the secret; both sign for 24 hours",
      query: requests.inMode,
      body: requests.rotation,
      gives: "endpointSecret",
      handle({ id, query, body }) {
        const endpoint = endpoints.find(id, query.mode);
        endpoints.rotate(endpoint, body.secret);
        return secretView(endpoint, now());
      },
    }),
    route({
      method: "POST",
      url: "/endpoints/:id/ping",
      summary: "Send test.ping and wait for the answer",
      query: requests.inMode,
      gives: "deliveryDetail",
      handle: ({ id, query }) => onDemand.ping(endpoints.find(id, query.mode)),
    }),
  ];
}
