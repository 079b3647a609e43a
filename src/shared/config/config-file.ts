import { dirname, resolve } from "node:path";
import { YamlFile } from "../input/yaml-file.ts";
import { IN_MEMORY } from "../vocabulary.ts";
import { isProfilePath, options } from "./options.ts";

/** Paths in the file count from the file's own folder. */
export function readConfigFile(path: string, env: NodeJS.ProcessEnv) {
  const file = new YamlFile(path);
  file.expandVariables(env);
  const settings = file.read(options);
  const beside = (other: string) => resolve(dirname(path), other);
  if (settings.ca_file) settings.ca_file = beside(settings.ca_file);
  if (settings.db && settings.db !== IN_MEMORY) settings.db = beside(settings.db);
  if (settings.gateway && isProfilePath(settings.gateway)) settings.gateway = beside(settings.gateway);
  return { file, settings };
}
