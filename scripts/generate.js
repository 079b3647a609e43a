import { writeFileSync } from "node:fs";
import { checksPage } from "../dist/audit/checks-page.js";
import { scenarioJsonSchema } from "../dist/scenario/json-schema.js";

writeFileSync("scenario.schema.json", `${JSON.stringify(scenarioJsonSchema(), null, 2)}\n`);
writeFileSync("docs/audit-checks.md", checksPage());
