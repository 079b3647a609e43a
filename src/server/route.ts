import type { FastifyInstance } from "fastify";
import type * as z from "zod";
import { nothing } from "../control/requests.ts";
import type * as responses from "../control/responses.ts";
import { validate } from "../shared/input/validate.ts";

type ResponseName = keyof typeof responses;

/** A control route. Its schemas give it validation, types and its entry in the OpenAPI document. */
export interface Route<
  Query extends z.ZodType = z.ZodType,
  Body extends z.ZodType = z.ZodType,
  Gives extends ResponseName = ResponseName,
> {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  url: string;
  summary: string;
  query?: Query;
  body?: Body;
  gives: Gives;
  status?: number;
  handle(input: {
    id: string;
    query: z.output<Query>;
    body: z.output<Body>;
  }): z.infer<(typeof responses)[Gives]> | Promise<z.infer<(typeof responses)[Gives]>>;
}

export const route = <Query extends z.ZodType, Body extends z.ZodType, Gives extends ResponseName>(
  line: `${Route["method"]} /${string}`,
  summary: string,
  definition: Omit<Route<Query, Body, Gives>, "method" | "url" | "summary">,
): Route => {
  const [method, url] = line.split(" ") as [Route["method"], string];
  return { method, url, summary, ...definition };
};

export function mountRoute(app: FastifyInstance, definition: Route): void {
  const { method, url, query = nothing, body = nothing, status = 200 } = definition;
  app.route<{ Params: { id: string } }>({
    method,
    url,
    handler(request, reply) {
      const input = {
        id: request.params.id,
        query: validate(query, request.query),
        body: validate(body, request.body === undefined ? {} : request.body),
      };
      reply.code(status);
      return definition.handle(input);
    },
  });
}
