// What is wrong with an application's settings, found before anything is started.

import type { AppSettings } from "../../shared/config/app.ts";
import { requestIn } from "../../shared/config/steps.ts";
import { badInput } from "../../shared/errors.ts";
import type { Problem } from "../../shared/input/validate.ts";
import { expandVariables } from "../../shared/input/variables.ts";
import { exampleVariables } from "./environment.ts";
import { hookProblems, problemIn, requestProblems } from "./hook-problems.ts";
import type { RunSettings } from "./settings.ts";

const BARE_PATH = /^(?!localhost\b)[\w-]+(?:\/|$|\.php$)/;

/** What `init` writes where it found nothing. */
export const FILL_IN = "FILL_IN";

function unfilled({ start, webhook, env }: AppSettings): Problem[] {
  const left = (what: string, ...path: string[]) => ({ path, cause: `is still to fill in: ${what}` });
  return [
    ...(start === FILL_IN ? [left("the command that starts your application on $PORT", "start")] : []),
    ...(webhook === FILL_IN ? [left("the path of your webhook handler, such as /webhook", "webhook")] : []),
    ...Object.keys(env ?? {})
      .filter((name) => name.startsWith(`${FILL_IN}_`))
      .map((name) => ({
        ...left("rename it to the variable that your application reads, or take it out", "env", name),
        isKey: true,
      })),
  ];
}

export const variableProblems = (settings: RunSettings, path: Problem["path"], env: AppSettings["env"]): Problem[] =>
  Object.entries(env ?? {}).flatMap(([name, value]) =>
    problemIn([...path, name], () => expandVariables(value, process.env, exampleVariables(settings))),
  );

/** Paths count from the `app` section. */
export function appProblems(settings: RunSettings): Problem[] {
  const { app, simulator } = settings;
  const secretProblem = (secret: string) => {
    const problem = simulator.gateway.signer.secretProblem(expandVariables(secret, process.env));
    if (problem) throw badInput(problem);
  };
  const { secret } = app;
  const leftUnfilled = unfilled(app);
  if (leftUnfilled.length > 0) return leftUnfilled;
  const ofDatabase = problemIn(["database"], () => exampleVariables(settings));
  if (ofDatabase.length > 0) return ofDatabase;
  return [
    ...variableProblems(settings, ["env"], app.env),
    ...(app.services ?? []).flatMap(({ host }, index) =>
      simulator.gateway.api?.hosts?.includes(host)
        ? [{ path: ["services", index], cause: `${host} is the gateway, which the simulator plays already` }]
        : [],
    ),
    ...(app.subscribe && !simulator.gateway.model.subscriptions
      ? [{ path: ["subscribe"], cause: `the subscriptions of ${simulator.gateway.title} aren't simulated` }]
      : []),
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
    ...hookProblems(settings),
  ];
}
