import { writeFileSync } from "node:fs";
import { scenarioJsonSchema } from "../dist/scenario/json-schema.js";

writeFileSync("scenario.schema.json", `${JSON.stringify(scenarioJsonSchema(), null, 2)}\n`);
