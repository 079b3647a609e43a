// What is wrong with an application's settings, found before anything is started.

import type { AppSettings } from "../../shared/config/app.ts";
import { badInput, messageOf } from "../../shared/errors.ts";
import type { Problem } from "../../shared/input/validate.ts";
import { expandVariables } from "../../shared/input/variables.ts";
import { exampleVariables, PROBE_VARIABLES } from "./environment.ts";
import { requestIn, urlOf } from "./hook-text.ts";
import type { RunSettings } from "./settings.ts";

const HOOK_NAMES = ["new_order", "probe", "invariant", "break", "repair"] as const;

const BARE_PATH = /^(?!localhost\b)[\w-]+(?:\/|$|\.php$)/;

export function problemIn(path: Problem["path"], attempt: () => unknown): Problem[] {
  try {
    attempt();
    return [];
  } catch (error) {
    return [{ path, cause: messageOf(error) }];
  }
}

export const variableProblems = (settings: RunSettings, path: Problem["path"], env: AppSettings["env"]): Problem[] =>
  Object.entries(env ?? {}).flatMap(([name, value]) =>
    problemIn([...path, name], () => expandVariables(value, process.env, exampleVariables(settings))),
  );

export function requestProblems(
  settings: RunSettings,
  path: Problem["path"],
  address: string | undefined,
  more: string[] = [],
): Problem[] {
  const users = Object.fromEntries(
    [...Object.keys(settings.app.env ?? {}), ...more].map((name) => [name, "localhost:1"]),
  );
  const isPort = (name: string) => address?.includes(`:\${${name}}`);
  const variables = Object.fromEntries(
    Object.entries({ ...users, ...exampleVariables(settings) }).map(([name, value]) => [
      name,
      isPort(name) ? "1" : value,
    ]),
  );
  return address === undefined ? [] : problemIn(path, () => urlOf(address, "http://localhost:1", variables));
}

/** Paths count from the `app` section. */
export function appProblems(settings: RunSettings): Problem[] {
  const { app, simulator } = settings;
  const secretProblem = (secret: string) => {
    const problem = simulator.gateway.signer.secretProblem(expandVariables(secret, process.env));
    if (problem) throw badInput(problem);
  };
  const { secret } = app;
  return [
    ...variableProblems(settings, ["env"], app.env),
    ...(app.preload && !simulator.gateway.api?.preload
      ? [{ path: ["preload"], cause: `${simulator.gateway.title} needs none; give its SDK HOOKLADDER_URL under env` }]
      : []),
    ...(app.preload && app.env?.NODE_OPTIONS !== undefined && !/\$\{NODE_OPTIONS\}/.test(app.env.NODE_OPTIONS)
      ? [{ path: ["env", "NODE_OPTIONS"], cause: `would replace the preload; begin it with \${NODE_OPTIONS}` }]
      : []),
    ...(settings.projectFolder !== undefined && BARE_PATH.test(app.webhook ?? "")
      ? [{ path: ["webhook"], cause: `must be a path such as /${app.webhook}, or a whole URL` }]
      : []),
    ...(settings.projectFolder === undefined ? [] : requestProblems(settings, ["webhook"], app.webhook)),
    ...requestProblems(settings, ["ready"], requestIn(app.ready)?.address ?? app.ready),
    ...(secret && settings.projectFolder !== undefined ? problemIn(["secret"], () => secretProblem(secret)) : []),
    ...HOOK_NAMES.flatMap((name) =>
      requestProblems(settings, [name], requestIn(app[name])?.address, name === "probe" ? PROBE_VARIABLES : []),
    ),
  ];
}
