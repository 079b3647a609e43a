import type { FastifyRequest } from "fastify";
import { refusalOf } from "../../../shared/input/validate.ts";
import { excerpt } from "../../../shared/text.ts";
import type { ApiHost } from "../../api-host.ts";
import type { KaseraOptions } from "../options.ts";

/** The dotted paths in `given` that the schema left out of `kept`. */
function droppedPaths(given: unknown, kept: unknown): string[] {
  if (!(given instanceof Object && kept instanceof Object) || given === kept) return [];
  return Object.entries(given).flatMap(([key, value]) => {
    if (Object.hasOwn(kept, key)) return droppedPaths(value, Reflect.get(kept, key)).map((path) => `${key}.${path}`);
    return value === null ? [] : [key];
  });
}

/** Warns of, or refuses, the fields of a request's body that aren't in `kept`. */
export function judgeUnknownFields({ options, warn }: ApiHost, request: FastifyRequest, kept: object): void {
  const paths = droppedPaths(request.body, kept);
  if (paths.length === 0) return;
  if ((options as KaseraOptions).unknown_fields === "refuse")
    throw refusalOf(
      paths.map((path) => ({ path: [excerpt(path)], cause: "is not a field of this request" })),
      "unknown_field",
    );
  warn(`POST ${request.routeOptions.url} ignored unknown fields: ${excerpt(paths.join(", "), 400)}`);
}
