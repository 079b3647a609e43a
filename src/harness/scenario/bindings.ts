import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import type { ApplicationAccess } from "../app/access.ts";
import type { Scenario } from "./load.ts";
import { type EndpointSpec, LATER } from "./schema.ts";

/** What binds scenarios to a real application. */
export interface Bindings extends ApplicationAccess {
  targets: Map<string, string>;
  secrets: Map<string, string>;
  /** For an endpoint that is given no other. */
  fallbackSecret: string | undefined;
  allowExec: boolean;
}

/** Undefined for an endpoint that the built-in receiver serves. */
export function realUrlOf(name: string, { url }: EndpointSpec, { targets }: Bindings): string | undefined {
  return targets.get(name) ?? (url === LATER ? undefined : url);
}

export function secretOf(name: string, spec: EndpointSpec, bindings: Bindings): string | undefined {
  return bindings.secrets.get(name) ?? spec.secret ?? bindings.fallbackSecret;
}

export function usesRealHandler({ specs, steps }: Scenario, bindings: Bindings): boolean {
  return [...specs].some(([name, spec]) => realUrlOf(name, spec, bindings)) || steps.some(({ update }) => update?.url);
}

function checkScenario({ file, specs, steps }: Scenario, bindings: Bindings): void {
  for (const [name, spec] of specs) {
    if (bindings.targets.has(name) && !secretOf(name, spec, bindings)) {
      throw badInput(
        `--target ${name} has no secret. Give the one that the handler uses with --secret ${name}=… or HOOKLADDER_SECRET.`,
      );
    }
    if (
      realUrlOf(name, spec, bindings) &&
      (spec.receiver || steps.some(({ receiver }) => receiver?.endpoint === name))
    ) {
      throw badInput(
        `${file.path} has settings for the built-in receiver of "${name}", so that endpoint can't be a real handler.`,
      );
    }
  }
  const execAt = steps.findIndex(({ exec }) => exec);
  if (execAt >= 0 && !bindings.allowExec) {
    throw file.refuse([
      { path: ["steps", execAt, "exec"], cause: "runs a shell command, which needs --allow-exec", isKey: true },
    ]);
  }
}

export const endpointNames = (scenarios: Scenario[]) => [
  ...new Set(scenarios.flatMap(({ specs }) => [...specs.keys()])),
];

/** Refuses, before anything is sent, a run that wouldn't test what its flags say. */
export function checkBindings(scenarios: Scenario[], bindings: Bindings): void {
  const names = endpointNames(scenarios);
  for (const [flag, given] of [
    ["--target", bindings.targets],
    ["--secret", bindings.secrets],
  ] as const) {
    const unknown = [...given.keys()].find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw badInput(`${flag} ${unknown} matches no endpoint; ${spellingHint(unknown, names)}`);
  }
  const playable = scenarios.filter(({ notApplicable }) => !notApplicable);
  if (playable.length === 0) {
    throw badInput(
      `No scenario means anything for ${bindings.simulator.gateway.title}. ${scenarios[0]?.file.path}: ${scenarios[0]?.notApplicable} Choose the gateway with --gateway.`,
    );
  }
  for (const scenario of playable) checkScenario(scenario, bindings);
  if (bindings.probe && !playable.some((scenario) => usesRealHandler(scenario, bindings))) {
    throw badInput(
      "--probe looks into a real application, but every endpoint is the built-in receiver. Add --target NAME=URL.",
    );
  }
}
