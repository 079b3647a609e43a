import * as requests from "../../control/requests.ts";
import { faultView } from "../../control/views.ts";
import type { Engine } from "../../engine/engine.ts";
import { invalidField } from "../../shared/errors.ts";
import type { EndpointRecord } from "../../store/endpoints.ts";
import { activeFault } from "../../store/endpoints.ts";
import { type Route, route } from "../route.ts";

export function faultRoutes({ endpoints, now }: Engine, checked: requests.CheckedRequests): Route[] {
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
      body: checked.newFault,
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

export function apiFaultRoutes({ apiFaults }: Engine): Route[] {
  const url = "/api-faults";
  const page = () => ({ data: apiFaults.inForce(), has_more: false });
  return [
    route({
      method: "POST",
      url,
      summary: "Start a fault on the payment API, replacing its last",
      body: requests.newApiFault,
      gives: "apiFault",
      status: 201,
      handle({ body }) {
        apiFaults.start(body);
        const [fault] = apiFaults.inForce();
        if (!fault) throw invalidField("for", "was over before it began, at this speed of the clock");
        return fault;
      },
    }),
    route({ method: "GET", url, summary: "List the payment API's fault, if any", gives: "apiFaultPage", handle: page }),
    route({
      method: "DELETE",
      url,
      summary: "Clear the payment API's fault, and list what was cleared",
      gives: "apiFaultPage",
      handle() {
        const cleared = page();
        apiFaults.clear();
        return cleared;
      },
    }),
  ];
}
