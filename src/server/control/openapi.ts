import * as z from "zod";
import { byId } from "../../control/requests.ts";
import * as responses from "../../control/responses.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import { VERSION } from "../../shared/package-info.ts";
import type { Route } from "../route.ts";

export function openApiDocument(routes: Route[], { eventTypes }: Gateway): object {
  function schemaOf(schema: z.ZodType, io: "input" | "output") {
    const { $schema, ...described } = z.toJSONSchema(schema, {
      io,
      unrepresentable: "any",
      override({ zodSchema, jsonSchema }) {
        if (zodSchema === responses.eventType) jsonSchema.enum = [...eventTypes];
      },
    });
    return described;
  }
  const json = (schema: z.ZodType, io: "input" | "output") => ({
    "application/json": { schema: schemaOf(schema, io) },
  });
  const answer = (schema: z.ZodType) => ({ description: "Default Response", content: json(schema, "output") });

  function parametersOf(place: "path" | "query", schema: z.ZodType) {
    const { properties = {}, required = [] } = schemaOf(schema, "input");
    return Object.entries(properties).map(([name, property]) => {
      const { description, ...rest } = property instanceof Object ? property : {};
      return { schema: rest, in: place, name, required: required.includes(name), description };
    });
  }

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
