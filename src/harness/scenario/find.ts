import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { packagePath } from "../../shared/package-info.ts";

const BUILTIN_SETS: Record<string, string> = { "builtin:all": "scenarios", "builtin:handler": "scenarios/handler" };

const SCENARIO_NAME = /\.(?:ya?ml|json)$/i;
const NEVER_A_SCENARIO = /^\.|^node_modules$|^hookladder\.ya?ml$|\.schema\.json$/i;

function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !NEVER_A_SCENARIO.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? filesIn(path) : SCENARIO_NAME.test(entry.name) ? [path] : [];
    });
}

function filesOf(source: string): string[] {
  if (source.startsWith("builtin:")) {
    const folder = BUILTIN_SETS[source];
    if (!folder) throw badInput(`There is no set "${source}"; ${spellingHint(source, Object.keys(BUILTIN_SETS))}`);
    return filesIn(packagePath(folder));
  }
  if (!existsSync(source) || !statSync(source).isDirectory()) return [source];
  const files = filesIn(source);
  if (files.length === 0) throw badInput(`The folder ${source} holds no scenario (.yaml, .yml or .json).`);
  return files;
}

/** The files that a list of files, folders and built-in sets stands for, each once. */
export function findScenarioFiles(sources: string[]): string[] {
  return [...new Map(sources.flatMap(filesOf).map((path) => [resolve(path), path])).values()];
}
