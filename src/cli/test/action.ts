import { testPage } from "../../harness/project/page.ts";
import { testLines, testSuites } from "../../harness/project/report.ts";
import { testProject } from "../../harness/project/test.ts";
import { commandLine, repeatedFlags } from "../../harness/run/repeat.ts";
import { idsOf } from "../flags/application.ts";
import { type ProjectFlags, withProject } from "../flags/project.ts";
import { print } from "../output/print.ts";
import { reporting } from "../reporting.ts";

interface TestFlags extends ProjectFlags {
  only?: string[];
  skip?: string[];
  allowExec?: boolean;
  thorough?: boolean;
  verbose?: boolean;
}

export function test(files: string[], flags: TestFlags): Promise<void> {
  return reporting(flags, async (run) => {
    const { strict = false, allowExec = false, thorough = false, verbose = false } = flags;
    const choices = {
      files,
      only: idsOf(flags.only),
      skip: idsOf(flags.skip),
      strict,
      allowExec,
      thorough,
      command: commandLine(["test"], repeatedFlags(flags)),
    };
    const { project, result } = await withProject(flags, run, (project) => testProject(project, choices));
    print(flags, result, () => testLines(result, verbose));
    return {
      suites: testSuites(result, strict),
      page: () => testPage(project, result),
      ok: result.ok,
      couldNotRun: result.error !== undefined || (result.scenarios?.counts.error ?? 0) > 0,
    };
  });
}
