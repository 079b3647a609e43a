import { loadGateway } from "../../gateways/list.ts";
import { type Project, projectOf, requireConfigFile } from "../../harness/project/project.ts";
import { withSteps } from "../output/steps.ts";
import type { ReportFlags, Reporting } from "../reporting.ts";
import { type ServerFlags, settingsOf } from "./server.ts";

export interface ProjectFlags extends ServerFlags, ReportFlags {
  appLog?: string;
  allowRemote?: boolean;
}

/** Does the work on the project that the flags name, and shows its progress. */
export async function withProject<T>(
  flags: ProjectFlags,
  { signal, journal }: Reporting,
  work: (project: Project) => Promise<T>,
): Promise<{ project: Project; result: T }> {
  const { inFile, gateway, ...simulator } = await settingsOf({ ...flags, config: flags.config ?? requireConfigFile() });
  if (!inFile) throw new Error("The config file wasn't read.");
  const { settings, scenarios } = projectOf(inFile, { ...simulator, gateway: gateway ?? (await loadGateway()) });
  const app = { ...settings.app, allow_remote: flags.allowRemote ?? settings.app.allow_remote };
  const project = { scenarios, settings: { ...settings, app, appLog: flags.appLog, signal, journal } };
  const result = await withSteps(
    (listeners) => work({ scenarios, settings: { ...project.settings, ...listeners } }),
    !flags.json,
  );
  return { project, result };
}
