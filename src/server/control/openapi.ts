import type * as z from "zod";
import { byId } from "../../control/requests.ts";
import * as responses from "../../control/responses.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import { openApiParts } from "../../shared/openapi.ts";
import { VERSION } from "../../shared/package-info.ts";
import type { Route } from "../route.ts";

export function openApiDocument(routes: Route[], { eventTypes }: Gateway): object {
  const { json, parametersOf } = openApiParts(({ zodSchema, jsonSchema }) => {
    if (zodSchema === responses.eventType) jsonSchema.enum = [...eventTypes];
  });
  const answer = (schema: z.ZodType) => ({ description: "Default Response", content: json(schema, "output") });

  const schemas = { ...responses };
  const paths: Record<string, Record<string, object>> = {};
  for (const { method, url, summary, query, body, gives, status = 200 } of routes) {
    const path = `/control${url.replace(":id", "{id}")}`;
    const operation = {
      summary,
      parameters: [
        ...(query ? parametersOf("query", query) : []),
        ...(url.includes(":id") ? parametersOf("path", byId) : []),
      ],
      requestBody: body && { required: true, content: json(body, "input") },
      responses: { [status]: answer(schemas[gives]), default: answer(responses.refusal) },
    };
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Hookladder control API", version: VERSION },
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } }, schemas: {} },
    paths,
    security: [{}, { token: [] }],
  };
}
