import { gatewayNames, loadGateway } from "../dist/gateways/list.js";
import { profileSchema } from "../dist/gateways/profile/schema.js";
import { scenarioSchema } from "../dist/harness/scenario/schema.js";
import { checksPage } from "./checks-page.js";
import { editorSchema } from "./editor-schema.js";

/** The files that are written from the source, by path. */
export const generatedFiles = async () => ({
  // The default gateway's event types are offered for completion, and any other text is valid too.
  "scenario.schema.json": editorSchema("Hookladder scenario", scenarioSchema(await loadGateway())),
  "profile.schema.json": editorSchema("Hookladder profile", profileSchema),
  "docs/audit-checks.md": checksPage(
    await loadGateway(),
    await Promise.all(gatewayNames().map((name) => loadGateway(name))),
  ),
});
