import * as z from "zod";

/** An editor types `00123` as a number and `Rp150.000` as text, and Hookladder takes both for either. */
function allowWhatIsRead({ zodSchema, jsonSchema }) {
  const { def } = zodSchema._zod;
  if (jsonSchema.type === "string" && !jsonSchema.enum && !jsonSchema.format) jsonSchema.type = ["string", "number"];
  if (def.type !== "pipe" || def.in._zod.def.type !== "transform") return;
  const { shorthand = "string", description, ...full } = jsonSchema;
  for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
  Object.assign(jsonSchema, { description, anyOf: [full, { type: shorthand }] });
}

export function editorSchema(title, schema) {
  const described = z.toJSONSchema(schema, { io: "input", target: "draft-7", override: allowWhatIsRead });
  return `${JSON.stringify({ title, ...described }, null, 2)}\n`;
}
