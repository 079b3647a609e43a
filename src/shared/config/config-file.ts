import { dirname, relative, resolve } from "node:path";
import * as z from "zod";
import { YamlFile } from "../input/yaml-file.ts";
import { IN_MEMORY } from "../vocabulary.ts";
import { appOptions, HOOK_NAMES } from "./app.ts";
import { options } from "./options.ts";
import { isProfilePath } from "./profile-path.ts";

export const projectOptions = options.extend({
  app: appOptions.optional(),
  scenarios: z
    .union([
      z.array(z.string().min(1)),
      z
        .string()
        .min(1)
        .transform((one) => [one]),
    ])
    .nullish(),
});

/** Paths in the file count from the file's own folder. */
export function readConfigFile(path: string, env: NodeJS.ProcessEnv) {
  const file = new YamlFile(path);
  // The rest of `app` is expanded when it is used, since it may name what only a run knows.
  file.expandVariables(env, ([section]) => section !== "app");
  for (const name of HOOK_NAMES) file.typeValues(["app", name], "json");
  const { app, scenarios, ...settings } = file.read(projectOptions);
  const beside = (other: string) => resolve(dirname(path), other);
  if (settings.ca_file) settings.ca_file = beside(settings.ca_file);
  if (settings.db && settings.db !== IN_MEMORY) settings.db = beside(settings.db);
  if (settings.gateway && isProfilePath(settings.gateway)) settings.gateway = beside(settings.gateway);
  return {
    file,
    settings,
    app,
    scenarios: (scenarios ?? []).map((each) =>
      each.startsWith("builtin:") ? each : relative("", beside(each)) || ".",
    ),
  };
}
