import * as requests from "../../control/requests.ts";
import { faultView } from "../../control/views.ts";
import type { Engine } from "../../engine/engine.ts";
import { invalidField } from "../../shared/errors.ts";
import { activeFault, type EndpointRecord } from "../../store/endpoints.ts";
import { type Route, route } from "../route.ts";

export function faultRoutes({ endpoints, now }: Engine, checked: requests.CheckedRequests): Route[] {
  const pageOf = (endpoint: EndpointRecord) => {
    const fault = activeFault(endpoint, now());
    return { data: fault ? [faultView(endpoint, fault)] : [], has_more: false };
  };
  return [
    route("POST /endpoints/:id/faults", "Start a fault, replacing the endpoint's last", {
      query: requests.inMode,
      body: checked.newFault,
      gives: "fault",
      status: 201,
      handle({ id, query, body }) {
        const endpoint = endpoints.find(id, query.mode);
        return faultView(endpoint, endpoints.startFault(endpoint, body));
      },
    }),
    route("GET /endpoints/:id/faults", "List the fault in force, if any", {
      query: requests.inMode,
      gives: "faultPage",
      handle: ({ id, query }) => pageOf(endpoints.find(id, query.mode)),
    }),
    route("DELETE /endpoints/:id/faults", "Clear the fault, and list what was cleared", {
      query: requests.inMode,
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
  const page = () => ({ data: apiFaults.inForce(), has_more: false });
  return [
    route("POST /api-faults", "Start a fault on the payment API, replacing its last", {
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
    route("GET /api-faults", "List the payment API's fault, if any", { gives: "apiFaultPage", handle: page }),
    route("DELETE /api-faults", "Clear the payment API's fault, and list what was cleared", {
      gives: "apiFaultPage",
      handle() {
        const cleared = page();
        apiFaults.clear();
        return cleared;
      },
    }),
  ];
}
