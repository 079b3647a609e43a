import * as requests from "../../control/requests.ts";
import { faultView } from "../../control/views.ts";
import type { Engine } from "../../engine/engine.ts";
import type { EndpointRecord } from "../../store/endpoints.ts";
import { activeFault } from "../../store/endpoints.ts";
import { type Route, route } from "../route.ts";

export function faultRoutes({ endpoints, now }: Engine): Route[] {
  const common = { url: "/endpoints/:id/faults", query: requests.inMode };
  const pageOf = (endpoint: EndpointRecord) => {
    const fault = activeFault(endpoint, now());
    return { data: fault ? [faultView(endpoint, fault)] : [], has_more: false };
  };
  return [
    route({
      ...common,
      method: "POST",
      summary: "Start a fault, replacing the endpoint's last",
      body: requests.newFault,
      gives: "fault",
      status: 201,
      handle({ id, query, body }) {
        const endpoint = endpoints.find(id, query.mode);
        return faultView(endpoint, endpoints.startFault(endpoint, body));
      },
    }),
    route({
      ...common,
      method: "GET",
      summary: "List the fault in force, if any",
      gives: "faultPage",
      handle: ({ id, query }) => pageOf(endpoints.find(id, query.mode)),
    }),
    route({
      ...common,
      method: "DELETE",
      summary: "Clear the fault, and list what was cleared",
      gives: "faultPage",
      handle({ id, query }) {
        const endpoint = endpoints.find(id, query.mode);
        const cleared = pageOf(endpoint);
        endpoints.clearFault(endpoint);
        return cleared;
      },
    }),
  ];
}
