import { basename } from "node:path";
import * as z from "zod";
import type { Gateway } from "../../gateways/gateway.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import type { Problem } from "../../shared/input/validate.ts";
import { YamlFile } from "../../shared/input/yaml-file.ts";
import { slugOf } from "../../shared/text.ts";
import { type EndpointSpec, requirements, type ScenarioContents, scenarioSchema } from "./schema.ts";

export interface Scenario extends ScenarioContents {
  name: string;
  file: YamlFile;
  /** Why it means nothing for the gateway. */
  notApplicable: string | undefined;
  /** Every endpoint, those that steps add included. */
  specs: Map<string, EndpointSpec>;
}

/** Steps that are given just an endpoint's name. */
const ON_ENDPOINT = ["give_url", "disable", "enable", "remove", "ping", "clear_fault"];
const ENDPOINT_KEYS = [...ON_ENDPOINT, "endpoint", "wait_for"];

/** Every name that a step refers to, with its place. */
function* references(
  value: unknown,
  path: Problem["path"],
): Generator<["endpoint" | "payment", string, Problem["path"]]> {
  const key = String(path.at(-1));
  if (typeof value === "string" && ENDPOINT_KEYS.includes(key)) yield ["endpoint", value, path];
  else if (typeof value === "string" && key === "payment") yield ["payment", value, path];
  else if (value instanceof Object && key !== "set") {
    for (const [inner, each] of Object.entries(value)) yield* references(each, [...path, inner]);
  }
}

/** Follows the steps in order, so a name is known only once it has been given. Fills `specs` on the way. */
function nameProblems({ steps }: ScenarioContents, specs: Scenario["specs"]): Problem[] {
  const problems: Problem[] = [];
  const payments = new Set<string>();
  for (const [index, step] of steps.entries()) {
    for (const [kind, name, path] of references(step, ["steps", index])) {
      const known = kind === "endpoint" ? specs : payments;
      if (!known.has(name))
        problems.push({ path, cause: `no ${kind} is named "${name}"; ${spellingHint(name, [...known.keys()])}` });
    }
    const alias = (step.pay ?? step.create ?? step.settle)?.as;
    if (alias && payments.has(alias))
      problems.push({ path: ["steps", index], cause: `an earlier payment is already named "${alias}"` });
    if (alias) payments.add(alias);
    if (step.add && !step.refused) specs.set(step.add.name, step.add);
  }
  return problems;
}

function whyNotApplicable(file: YamlFile, { gateway, ladder = gateway.ladderMs }: Playing): string | undefined {
  const { gateway: name, needs = [] } = file.read(z.looseObject(requirements));
  if (name && slugOf(name) !== slugOf(gateway.name)) return `It was written for the gateway ${name}.`;
  if (needs.includes("rotation") && gateway.graceMs === 0) return `${gateway.title} signs with one secret at a time.`;
  return needs.includes("retries") && ladder.length === 0 ? `${gateway.title} makes no retries.` : undefined;
}

interface Playing {
  gateway: Gateway;
  ladder?: readonly number[];
}

/** Building a schema costs more than reading a file with it. */
const schemas = new Map<Gateway | undefined, ReturnType<typeof scenarioSchema>>();

function schemaFor(gateway: Gateway | undefined) {
  const schema = schemas.get(gateway) ?? scenarioSchema(gateway);
  schemas.set(gateway, schema);
  return schema;
}

export function loadScenario(path: string, env: NodeJS.ProcessEnv, playing: Playing): Scenario {
  const file = new YamlFile(path);
  // Only these two: in an `exec` command, `${NAME}` is the shell's.
  file.expandVariables(env, (key) => key === "url" || key === "secret");
  const notApplicable = whyNotApplicable(file, playing);
  const contents = file.read(schemaFor(notApplicable ? undefined : playing.gateway));
  const specs = new Map(Object.entries(contents.endpoints ?? {}));
  const problems = nameProblems(contents, specs);
  if (problems.length > 0) throw file.refuse(problems);
  return { ...contents, name: contents.name ?? basename(path), file, specs, notApplicable };
}
