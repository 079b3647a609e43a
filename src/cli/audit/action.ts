import { planAudit } from "../../harness/audit/choices.ts";
import { auditLines, auditSuites } from "../../harness/audit/reports.ts";
import { runAudit } from "../../harness/audit/whole.ts";
import { notTriedSuites } from "../../harness/report/not-tried.ts";
import { repeatCommand } from "../../harness/run/repeat.ts";
import { withContext } from "../../harness/run/with-context.ts";
import { badInput } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { gatewayFields } from "../../shared/input/gateway-fields.ts";
import { type ApplicationFlags, idsOf, runSettingsOf } from "../flags/application.ts";
import { checked } from "../flags/server.ts";
import { print } from "../output/print.ts";
import { withSteps } from "../output/steps.ts";
import { reporting } from "../reporting.ts";

interface AuditFlags extends ApplicationFlags {
  secret?: string;
  only?: string[];
  skip?: string[];
}

export function audit(typedUrl: string, flags: AuditFlags): Promise<void> {
  return reporting(flags, async ({ signal }) => {
    if (!flags.secret)
      throw badInput("Give the secret that your handler verifies with, as --secret or HOOKLADDER_SECRET.");
    const webhook = checked("The URL", field.endpointUrl, typedUrl);
    const { simulator, app, server } = await runSettingsOf(flags);
    const secret = checked("--secret", gatewayFields(simulator.gateway).secret, flags.secret);
    const strict = flags.strict ?? false;
    const plan = planAudit(
      { simulator, app },
      {
        only: idsOf(flags.only),
        skip: idsOf(flags.skip),
        strict,
        command: repeatCommand(webhook, flags),
      },
    );
    const result = await withSteps(
      (listeners) =>
        withContext({ simulator, app: { ...app, webhook, secret }, server, signal, ...listeners }, (context) =>
          runAudit(context, plan),
        ),
      false,
    );
    print(flags, result, () => auditLines(result));
    return { suites: [...auditSuites(result, strict), ...notTriedSuites(result.not_tried, false)], ok: result.ok };
  });
}
