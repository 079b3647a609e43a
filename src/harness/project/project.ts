import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { readConfigFile } from "../../shared/config/config-file.ts";
import { findConfigFile } from "../../shared/config/find.ts";
import { badInput } from "../../shared/errors.ts";
import type { Problem } from "../../shared/input/validate.ts";
import { appProblems } from "../app/problems.ts";
import type { RunSettings } from "../app/settings.ts";
import type { ScenarioInput } from "../scenario/schema.ts";

/** What `hookladder test` is told to do. */
export interface Project {
  settings: RunSettings & { projectFolder: string };
  /** The project's own scenarios. They are as much the user's as its config is, so they may run commands. */
  scenarios: (string | ScenarioInput)[];
}

/** Finds what is wrong with a config file's `app`, and says where. */
export function projectOf(
  { file, app, scenarios }: ReturnType<typeof readConfigFile>,
  simulator: RunSettings["simulator"],
): Project {
  if (!app)
    throw badInput(
      `${file.path} has no \`app\` section, so there is no application to test. "hookladder init" in an empty folder shows one.`,
    );
  const settings = { simulator, app, projectFolder: dirname(resolve(file.path)) };
  const problems: Problem[] = appProblems(settings).map((problem) => ({ ...problem, path: ["app", ...problem.path] }));
  const missing = scenarios.findIndex((source) => !source.startsWith("builtin:") && !existsSync(source));
  if (missing >= 0) problems.push({ path: ["scenarios", missing], cause: `there is no ${scenarios[missing]}` });
  if (problems.length > 0) throw file.refuse(problems);
  return { settings, scenarios };
}

export function requireConfigFile(): string {
  const path = findConfigFile();
  if (path === undefined)
    throw badInput(
      'There is no hookladder.yaml in this folder. Write one with "hookladder init", or name one with --config.',
    );
  return path;
}
