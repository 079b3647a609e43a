// Each stands for one of the simulator's endpoints, which has its id for a name.

import * as z from "zod";
import * as field from "../../../../shared/input/fields.ts";
import { derivedHex } from "../../../ids.ts";
import { newStem } from "../../billing/books.ts";
import type { EndpointNote } from "../../billing/records.ts";
import { endpointView } from "../../billing/views/customers.ts";
import { apiVersion } from "../../versions.ts";
import { listing, nothing, retrieving } from "../lists.ts";
import { flag, listOf, merged, metadata, params, text } from "../params.ts";
import { type Call, longRoute } from "../route.ts";

const KIND = "webhook_endpoint";

const shape = {
  url: field.endpointUrl,
  enabled_events: listOf(
    z.string().regex(/^(?:\*|[a-z0-9_]+(?:\.[a-z0-9_]+)+)$/, "must be a type of event, or *"),
  ).refine((types) => types.length > 0, "must not be empty"),
  description: text,
  metadata,
};

/** Gives its secret. */
const connect = (
  { host, mode }: Call<unknown>,
  {
    id,
    url,
    enabled_events,
    disabled,
    api_version,
  }: Omit<EndpointNote, "kind" | "created" | "metadata" | "description">,
) =>
  host.endpoints.put(mode, id, {
    url,
    enabled: !disabled,
    events: enabled_events.includes("*") ? null : enabled_events,
    apiVersion: api_version,
  });

export const webhookEndpoints = [
  longRoute(
    "POST /webhook_endpoints",
    params({ ...shape, api_version: apiVersion }, "url", "enabled_events"),
    (call) => {
      // The same for a call that is repeated, which then adds no second endpoint.
      const id = `we_${derivedHex(call.mode, call.idempotency?.key ?? newStem()).slice(0, 24)}`;
      const given = { id, api_version: null, description: null, disabled: false, ...call.params };
      const secret = connect(call, call.read().find(KIND, id) ?? given);
      return call.run((books) =>
        call.show(books, {
          ...endpointView(books, books.add(KIND, { ...given, metadata: merged({}, given.metadata) })),
          secret,
        }),
      );
    },
  ),
  longRoute("POST /webhook_endpoints/:id", params({ ...shape, disabled: flag }), (call) => {
    const { metadata, ...given } = call.params;
    connect(call, { ...call.read().get(KIND, call.id), ...given });
    return call.run((books) => {
      const note = books.save(books.get(KIND, call.id));
      return call.show(books, Object.assign(note, given, { metadata: merged(note.metadata, metadata) }));
    });
  }),
  longRoute("DELETE /webhook_endpoints/:id", nothing, (call) => {
    call.host.endpoints.remove(call.mode, call.read().get(KIND, call.id).id);
    return call.run((books) =>
      call.show(books, Object.assign(books.save(books.get(KIND, call.id)), { deleted: true })),
    );
  }),
  retrieving(KIND, "webhook_endpoints"),
  listing(KIND, "webhook_endpoints", {}, () => ({})),
];
