// What is wrong with the hooks, found before anything is started.

import { HOOK_NAMES } from "../../shared/config/app.ts";
import { type HookStep, requestIn } from "../../shared/config/steps.ts";
import { messageOf } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import type { Problem } from "../../shared/input/validate.ts";
import { expandVariables } from "../../shared/input/variables.ts";
import { entriesBelow } from "../../shared/paths.ts";
import { variableFor, withPlaceholders } from "../database/statement.ts";
import { databaseAddress, exampleVariables, PROBE_VARIABLES } from "./environment.ts";
import { urlOf } from "./hook-text.ts";
import type { RunSettings } from "./settings.ts";
import { THIS_PAGE } from "./steps/steps.ts";

export function problemIn(path: Problem["path"], attempt: () => unknown): Problem[] {
  try {
    attempt();
    return [];
  } catch (error) {
    return [{ path, cause: messageOf(error) }];
  }
}

function standIns(settings: RunSettings, more: string[]): Record<string, string> {
  const names = [...Object.keys(settings.app.env ?? {}), ...more];
  return { ...Object.fromEntries(names.map((name) => [name, "localhost:1"])), ...exampleVariables(settings) };
}

export function requestProblems(
  settings: RunSettings,
  path: Problem["path"],
  address: string | undefined,
  more: string[] = [],
): Problem[] {
  if (address === undefined) return [];
  const variables = Object.entries(standIns(settings, more)).map(([name, value]) => [
    name,
    address.includes(`:\${${name}}`) ? "1" : value,
  ]);
  return problemIn(path, () => urlOf(address, "http://localhost:1", Object.fromEntries(variables)));
}

const savedBy = (hook: unknown): string[] =>
  Array.isArray(hook) ? hook.flatMap(({ save }: HookStep) => Object.keys(save ?? {})) : [];

function sqlCause(settings: RunSettings, sql: string, variables: Record<string, string>): string | undefined {
  const address = databaseAddress(settings, exampleVariables(settings));
  if (!address) return "needs app.database";
  const written = /\$\{(\w+)\}|\$(HOOKLADDER_\w+)/.exec(sql);
  if (written)
    return `write ${written[0]} as :${written[1] ?? written[2]}, with no quotes round it, so that it is bound`;
  const known = Object.keys(variables);
  const quoted = [...sql.matchAll(/':(\w+)'/g)].find(([, name = ""]) => variableFor(name, known));
  if (quoted) return `write ${quoted[0]} without its quotes, so that it is bound`;
  const unknown = withPlaceholders(sql, address.kind, () => "").names.find((name) => !variableFor(name, known));
  const shortNames = known.map((name) => name.replace(/^HOOKLADDER_(.+)/, (_, rest) => rest.toLowerCase()));
  return unknown && `:${unknown} has no value here; ${spellingHint(unknown, shortNames)}`;
}

function stepProblems(settings: RunSettings, path: Problem["path"], step: HookStep, known: string[]): Problem[] {
  const { request, submit, json, form, headers, auth } = step;
  const page = submit === THIS_PAGE ? undefined : submit;
  const variables = standIns(settings, known);
  const cause = step.sql && sqlCause(settings, step.sql, variables);
  if (cause) return [{ path: [...path, "sql"], cause }];
  return [
    ...requestProblems(settings, [...path, "request"], requestIn(request)?.address, known),
    ...(page && !/^(?:\/|\$\{|https?:|localhost\b)/.test(page)
      ? [
          {
            path: [...path, "submit"],
            cause: "must be the page that has the form: a path such as /basket, or a whole URL",
          },
        ]
      : requestProblems(settings, [...path, "submit"], page, known)),
    ...entriesBelow({ json, form, headers, auth }).flatMap(([keys, value]) =>
      typeof value === "string"
        ? problemIn([...path, ...keys], () => expandVariables(value, process.env, variables))
        : [],
    ),
  ];
}

export const hookProblems = (settings: RunSettings): Problem[] =>
  HOOK_NAMES.flatMap((name) => {
    const { app } = settings;
    const hook = app[name];
    const known = [
      "HOOKLADDER_EMAIL",
      "HOOKLADDER_USERNAME",
      ...(name === "setup" ? [] : savedBy(app.setup)),
      ...(name === "setup" || name === "seed" ? [] : savedBy(app.seed)),
      ...(name === "probe" || name === "advance" ? [...PROBE_VARIABLES, ...savedBy(app.new_order)] : []),
      ...(name === "subscribe" || name === "access" ? savedBy(app.new_subscriber) : []),
      ...(name === "access" ? savedBy(app.subscribe) : []),
    ];
    if (!Array.isArray(hook)) return requestProblems(settings, [name], requestIn(hook)?.address, known);
    return hook.flatMap((step, index) =>
      stepProblems(settings, [name, index], step, [...known, ...savedBy(hook.slice(0, index))]),
    );
  });
