import * as z from "zod";
import { scenarioSchema } from "./schema.ts";

type Override = NonNullable<NonNullable<Parameters<typeof z.toJSONSchema>[1]>["override"]>;

/** An editor types `00123` as a number and `Rp150.000` as text, and the runner takes both for either. */
const allowWhatTheRunnerReads: Override = ({ zodSchema, jsonSchema }) => {
  const { def } = zodSchema._zod;
  if (jsonSchema.type === "string" && !jsonSchema.enum && !jsonSchema.format)
    Object.assign(jsonSchema, { type: ["string", "number"] });
  if (def.type !== "pipe" || def.in._zod.def.type !== "transform") return;
  const { shorthand = "string", description, ...full } = jsonSchema;
  for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
  Object.assign(jsonSchema, { description, anyOf: [full, { type: shorthand }] });
};

export function scenarioJsonSchema(): object {
  const schema = z.toJSONSchema(scenarioSchema, { io: "input", target: "draft-7", override: allowWhatTheRunnerReads });
  return { title: "Hookladder scenario", ...schema };
}
