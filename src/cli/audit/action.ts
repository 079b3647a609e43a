import { repeatCommand } from "../../harness/audit/repeat.ts";
import { auditLines, auditSuites } from "../../harness/audit/reports.ts";
import { runAudit } from "../../harness/audit/run.ts";
import { outageOf } from "../../harness/audit/session.ts";
import { badInput } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { gatewayFields } from "../../shared/input/gateway-fields.ts";
import { EXIT } from "../exit-codes.ts";
import { type ApplicationFlags, accessOf, commandOf, withJunit } from "../flags/application.ts";
import { checked } from "../flags/server.ts";
import { print } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";

interface AuditFlags extends ApplicationFlags {
  secret?: string;
  only?: string[];
  skip?: string[];
  break?: string;
  repair?: string;
  allowRemote?: boolean;
}

const idsOf = (given: string[] = []) => given.flatMap((each) => each.split(",")).map((id) => id.trim().toLowerCase());

export function audit(typedUrl: string, flags: AuditFlags): Promise<void> {
  return withJunit(flags.junit, async () => {
    if (!flags.secret)
      throw badInput("Give the secret that your handler verifies with, as --secret or HOOKLADDER_SECRET.");
    const url = checked("The URL", field.endpointUrl, typedUrl);
    const { newOrder, probe, repair, settle, config, port, host, publicUrl, deadline, allowRemote } = flags;
    const repeated = {
      "new-order": newOrder,
      probe,
      break: flags.break,
      repair,
      settle,
      config,
      gateway: flags.gateway,
      port,
      host,
      "public-url": publicUrl,
      deadline,
      "allow-remote": allowRemote,
    };
    const access = await accessOf(flags);
    const work = runAudit({
      ...access,
      url,
      secret: checked("--secret", gatewayFields(access.simulator.gateway).secret, flags.secret),
      only: idsOf(flags.only),
      skip: idsOf(flags.skip),
      outage: outageOf(commandOf("--break", flags.break), commandOf("--repair", repair)),
      allowRemote: allowRemote ?? false,
      command: repeatCommand(url, repeated),
    });
    const result = await withProgress(work, async () => "Auditing");
    print(flags, result, () => auditLines(result));
    process.exitCode = result.ok ? EXIT.fine : EXIT.checkFailed;
    return auditSuites(result, access.strict);
  });
}
