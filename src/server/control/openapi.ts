import swagger from "@fastify/swagger";
import Fastify from "fastify";
import { jsonSchemaTransform, serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import { byId } from "../../control/requests.ts";
import * as responses from "../../control/responses.ts";
import { VERSION } from "../../shared/package-info.ts";
import type { Route } from "../route.ts";

const schemas = { ...responses };

/** Built on request, in an app of its own, so that the real one starts without loading any of this. */
export async function openApiDocument(routes: Route[]): Promise<object> {
  const app = Fastify().setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler);
  await app.register(swagger, {
    transform: jsonSchemaTransform,
    openapi: {
      openapi: "3.1.0",
      info: { title: "Hookladder control API", version: VERSION },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{}, { token: [] }],
    },
  });
  for (const { method, url, summary, query, body, gives, status = 200 } of routes) {
    const schema = {
      summary,
      ...(url.includes(":id") && { params: byId }),
      ...(query && { querystring: query }),
      ...(body && { body }),
      response: { [status]: schemas[gives], default: responses.refusal },
    };
    app.route({ method, url: `/control${url}`, schema, handler() {} });
  }
  await app.ready();
  const document = app.swagger();
  await app.close();
  return document;
}
