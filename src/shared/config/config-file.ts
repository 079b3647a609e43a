import { dirname, resolve } from "node:path";
import { YamlFile } from "../input/yaml-file.ts";
import { IN_MEMORY } from "../vocabulary.ts";
import { options, type Settings } from "./options.ts";

/** Paths in the file count from the file's own folder. */
export function readConfigFile(path: string, env: NodeJS.ProcessEnv): Settings {
  const file = new YamlFile(path);
  file.expandVariables(env);
  const settings = file.read(options);
  if (settings.ca_file) settings.ca_file = resolve(dirname(path), settings.ca_file);
  if (settings.db && settings.db !== IN_MEMORY) settings.db = resolve(dirname(path), settings.db);
  return settings;
}
