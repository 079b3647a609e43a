// The parts of an OpenAPI document, from zod schemas.

import * as z from "zod";

type Direction = "input" | "output";
type Override = NonNullable<Parameters<typeof z.toJSONSchema>[1]>["override"];

export function openApiParts(override?: Override) {
  function schemaOf(schema: z.ZodType, io: Direction) {
    const { $schema, ...described } = z.toJSONSchema(schema, { io, unrepresentable: "any", override });
    return described;
  }

  return {
    json: (schema: z.ZodType, io: Direction) => ({ "application/json": { schema: schemaOf(schema, io) } }),

    parametersOf(place: "path" | "query" | "header", schema: z.ZodType) {
      const { properties = {}, required = [] } = schemaOf(schema, "input");
      return Object.entries(properties).map(([name, property]) => {
        const { description, ...rest } = property instanceof Object ? property : {};
        return { schema: rest, in: place, name, required: required.includes(name), description };
      });
    },
  };
}
