import { loadGateway } from "../../gateways/list.ts";
import { commandLine, repeatedFlags } from "../../harness/audit/repeat.ts";
import { projectOf, requireConfigFile } from "../../harness/project/project.ts";
import { testLines, testSuites } from "../../harness/project/report.ts";
import { testProject } from "../../harness/project/test.ts";
import { idsOf } from "../flags/application.ts";
import type { ServerFlags } from "../flags/server.ts";
import { settingsOf } from "../flags/server.ts";
import { print } from "../output/print.ts";
import { withSteps } from "../output/progress.ts";
import type { ReportFlags } from "../reporting.ts";
import { reporting } from "../reporting.ts";

interface TestFlags extends ServerFlags, ReportFlags {
  only?: string[];
  skip?: string[];
  appLog?: string;
  allowExec?: boolean;
  allowRemote?: boolean;
}

export function test(files: string[], flags: TestFlags): Promise<void> {
  return reporting(flags, async (signal) => {
    const { inFile, gateway, ...simulator } = await settingsOf({
      ...flags,
      config: flags.config ?? requireConfigFile(),
    });
    if (!inFile) throw new Error("The config file wasn't read.");
    const { settings, scenarios } = projectOf(inFile, { ...simulator, gateway: gateway ?? (await loadGateway()) });
    const { strict = false, allowExec = false, appLog } = flags;
    const app = { ...settings.app, allow_remote: flags.allowRemote ?? settings.app.allow_remote };
    const choices = {
      files,
      only: idsOf(flags.only),
      skip: idsOf(flags.skip),
      strict,
      allowExec,
      command: commandLine(["test"], repeatedFlags(flags)),
    };
    const result = await withSteps(
      (onProgress) => testProject({ scenarios, settings: { ...settings, app, appLog, signal, onProgress } }, choices),
      !flags.json,
    );
    print(flags, result, () => testLines(result));
    return {
      suites: testSuites(result, strict),
      ok: result.ok,
      couldNotRun: result.error !== undefined || (result.scenarios?.counts.error ?? 0) > 0,
    };
  });
}
