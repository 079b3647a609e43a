import { repeatCommand } from "../../audit/repeat.ts";
import { auditLines, auditSuites } from "../../audit/reports.ts";
import { runAudit } from "../../audit/run.ts";
import { outageOf } from "../../audit/session.ts";
import { badInput } from "../../errors.ts";
import * as field from "../../input/fields.ts";
import { type ApplicationFlags, accessOf, commandOf, withJunit } from "../application-flags.ts";
import { EXIT } from "../exit-codes.ts";
import { print } from "../output.ts";
import { withProgress } from "../progress.ts";
import { checked } from "../server-flags.ts";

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
      secret: checked("--secret", field.secret, flags.secret),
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
