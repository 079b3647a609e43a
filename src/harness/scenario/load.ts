import { basename } from "node:path";
import { stringify } from "yaml";
import * as z from "zod";
import type { Gateway } from "../../gateways/gateway.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import type { Problem } from "../../shared/input/validate.ts";
import { YamlFile } from "../../shared/input/yaml-file.ts";
import { slugOf } from "../../shared/text.ts";
import { findScenarioFiles } from "./find.ts";
import {
  type EndpointSpec,
  requirements,
  type ScenarioContents,
  type ScenarioInput,
  type Step,
  scenarioSchema,
} from "./schema.ts";

export interface PlacedStep {
  step: Step;
  path: [list: "steps" | "finally", index: number];
}

export interface Scenario extends ScenarioContents {
  name: string;
  file: YamlFile;
  /** `steps` and then `finally`, each with its place in the file. */
  placed: PlacedStep[];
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
): Generator<["endpoint" | "payment" | "subscription", string, Problem["path"]]> {
  const key = String(path.at(-1));
  if (typeof value === "string" && ENDPOINT_KEYS.includes(key)) yield ["endpoint", value, path];
  else if (typeof value === "string" && (key === "payment" || key === "order")) yield ["payment", value, path];
  else if (typeof value === "string" && key === "subscription") yield [key, value, path];
  else if (value instanceof Object && !["set", "env", "metadata"].includes(key)) {
    for (const [inner, each] of Object.entries(value)) yield* references(each, [...path, inner]);
  }
}

/** Follows the steps in order, so a name is known only once it has been given. Fills `specs` on the way. */
function nameProblems(placed: PlacedStep[], specs: Scenario["specs"]): Problem[] {
  const problems: Problem[] = [];
  const [payments, subscriptions] = [new Set<string>(), new Set<string>()];
  for (const { step, path: place } of placed) {
    for (const [kind, name, path] of references(step, place)) {
      const known = { endpoint: specs, payment: payments, subscription: subscriptions }[kind];
      if (!known.has(name))
        problems.push({ path, cause: `no ${kind} is named "${name}"; ${spellingHint(name, [...known.keys()])}` });
    }
    const alias = (step.pay ?? step.create ?? step.settle)?.as;
    if (alias && payments.has(alias))
      problems.push({ path: place, cause: `an earlier payment is already named "${alias}"` });
    if (alias) payments.add(alias);
    if (step.subscribe) subscriptions.add(step.subscribe.as);
    if (step.add && !step.refused) specs.set(step.add.name, step.add);
  }
  return problems;
}

function whyNotApplicable(
  file: YamlFile,
  { gateway, ladder = gateway.delivery.ladderMs }: Playing,
): string | undefined {
  const { gateway: name, needs = [] } = file.read(z.looseObject(requirements));
  if (name && slugOf(name) !== slugOf(gateway.name)) return `It was written for the gateway ${name}.`;
  if (needs.includes("rotation") && gateway.delivery.graceMs === 0)
    return `${gateway.title} signs with one secret at a time.`;
  if (needs.includes("holding") && gateway.delivery.dropsWhileDisabled)
    return `${gateway.title} holds no events for a disabled endpoint.`;
  if (needs.includes("subscriptions") && !gateway.model.subscriptions)
    return `The subscriptions of ${gateway.title} aren't simulated.`;
  return needs.includes("retries") && ladder.length === 0 ? `${gateway.title} makes no retries.` : undefined;
}

interface Playing {
  gateway: Gateway;
  ladder?: readonly number[];
  /** An endpoint that every scenario has, whether or not it lists it. */
  implicitEndpoint?: string;
}

/** Building a schema costs more than reading a file with it. */
const schemas = new Map<Gateway | undefined, ReturnType<typeof scenarioSchema>>();

function schemaFor(gateway: Gateway | undefined) {
  const schema = schemas.get(gateway) ?? scenarioSchema(gateway);
  schemas.set(gateway, schema);
  return schema;
}

/** From a file, or from what a file would hold. */
export function loadScenario(source: string | ScenarioInput, env: NodeJS.ProcessEnv, playing: Playing): Scenario {
  const file =
    typeof source === "string" ? new YamlFile(source) : new YamlFile("scenario", { text: stringify(source) });
  // Only these two: in a command, `${NAME}` is the shell's.
  file.expandVariables(env, (keys) => !keys.includes("env") && (keys.at(-1) === "url" || keys.at(-1) === "secret"));
  const notApplicable = whyNotApplicable(file, playing);
  const contents = file.read(schemaFor(notApplicable ? undefined : playing.gateway));
  const placed = (["steps", "finally"] as const).flatMap((list) =>
    (contents[list] ?? []).map((step, index): PlacedStep => ({ step, path: [list, index] })),
  );
  const { implicitEndpoint: implicit } = playing;
  const isImplied = implicit && !placed.some(({ step }) => step.add?.name === implicit && !step.refused);
  const endpoints = { ...(isImplied && { [implicit]: {} }), ...contents.endpoints };
  const specs = new Map(Object.entries(endpoints));
  const problems = nameProblems(placed, specs);
  if (problems.length > 0) throw file.refuse(problems);
  return { ...contents, endpoints, name: contents.name ?? basename(file.path), file, specs, placed, notApplicable };
}

/** Files, folders, built-in sets and objects, the objects last. */
export function loadScenarios(sources: (string | ScenarioInput)[], playing: Playing): Scenario[] {
  const files = findScenarioFiles(sources.filter((source) => typeof source === "string"));
  return [...files, ...sources.filter((source) => typeof source !== "string")].map((source) =>
    loadScenario(source, process.env, playing),
  );
}
