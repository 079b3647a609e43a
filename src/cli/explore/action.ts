import { searchOptions } from "../../harness/explore/options.ts";
import { exploreLines, exploreSuites } from "../../harness/explore/reports.ts";
import { exploreProject } from "../../harness/project/explore.ts";
import { explorePage } from "../../harness/project/page.ts";
import { commandLine, repeatedFlags } from "../../harness/run/repeat.ts";
import { idsOf } from "../flags/application.ts";
import { type ProjectFlags, withProject } from "../flags/project.ts";
import { checkedFlags } from "../flags/server.ts";
import { print } from "../output/print.ts";
import { reporting } from "../reporting.ts";

interface ExploreFlags extends ProjectFlags {
  seed?: string;
  runs?: string;
  for?: string;
  shrinkFor?: string;
  bail?: boolean;
  out?: string;
  skip?: string[];
}

export function explore(flags: ExploreFlags): Promise<void> {
  return reporting(flags, async (run) => {
    const { seed, runs, for: lasting, shrinkFor, bail, out, skip, ...shared } = flags;
    const given = checkedFlags(searchOptions, {
      seed,
      runs,
      for: lasting,
      shrink_for: shrinkFor,
      bail,
      out,
      skip: idsOf(skip),
    });
    const command = commandLine(["test"], repeatedFlags(shared));
    const { project, result } = await withProject(flags, run, (project) => exploreProject(project, given, command));
    print(flags, result, () => exploreLines(result));
    return {
      suites: exploreSuites(result),
      page: () => explorePage(project, result),
      ok: result.ok,
      couldNotRun: result.error !== undefined,
    };
  });
}
