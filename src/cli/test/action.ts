import { commandLine, repeatedFlags } from "../../harness/audit/repeat.ts";
import { testPage } from "../../harness/project/page.ts";
import { testLines, testSuites } from "../../harness/project/report.ts";
import { testProject } from "../../harness/project/test.ts";
import { idsOf } from "../flags/application.ts";
import { type ProjectFlags, withProject } from "../flags/project.ts";
import { print } from "../output/print.ts";
import { reporting } from "../reporting.ts";

interface TestFlags extends ProjectFlags {
  only?: string[];
  skip?: string[];
  allowExec?: boolean;
}

export function test(files: string[], flags: TestFlags): Promise<void> {
  return reporting(flags, async (run) => {
    const { strict = false, allowExec = false } = flags;
    const choices = {
      files,
      only: idsOf(flags.only),
      skip: idsOf(flags.skip),
      strict,
      allowExec,
      command: commandLine(["test"], repeatedFlags(flags)),
    };
    const result = await withProject(flags, run, (project) => testProject(project, choices));
    print(flags, result, () => testLines(result));
    return {
      suites: testSuites(result, strict),
      page: () => testPage(result),
      ok: result.ok,
      couldNotRun: result.error !== undefined || (result.scenarios?.counts.error ?? 0) > 0,
    };
  });
}
