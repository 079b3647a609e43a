import { writeFileSync } from "node:fs";
import { checksPage } from "../dist/harness/audit/checks-page.js";
import { scenarioJsonSchema } from "../dist/harness/scenario/json-schema.js";

writeFileSync("scenario.schema.json", `${JSON.stringify(scenarioJsonSchema(), null, 2)}\n`);
writeFileSync("docs/audit-checks.md", checksPage());
