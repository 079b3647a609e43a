import { requestIn } from "../../shared/config/steps.ts";
import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import type { Problem } from "../../shared/input/validate.ts";
import { APP_ENDPOINT } from "../app/handlers.ts";
import { requestProblems } from "../app/hook-problems.ts";
import { variableProblems } from "../app/problems.ts";
import { canBreak, type RunSettings, settingName } from "../app/settings.ts";
import type { PlacedStep, Scenario } from "./load.ts";
import { actionOf, type EndpointSpec, LATER } from "./schema.ts";

const ORDER_VARIABLES = ["HOOKLADDER_EXTERNAL_ID", "HOOKLADDER_PAYMENT_ID"];

/** What binds scenarios to a real application. */
export interface Bindings {
  targets: Map<string, string>;
  secrets: Map<string, string>;
  /** For an endpoint that is given no other. */
  fallbackSecret: string | undefined;
  /** Whether a scenario may run shell commands. */
  mayExec(scenario: Scenario): boolean;
  strict: boolean;
  /** The words that play a scenario again, for its file to follow. */
  command?: string;
}

/** For a project, whose application is the one real handler. */
export const applicationBindings = (
  { url, secret }: { url: string; secret: string },
  rest: Pick<Bindings, "mayExec" | "strict" | "command">,
): Bindings => ({
  targets: new Map([[APP_ENDPOINT, url]]),
  secrets: new Map([[APP_ENDPOINT, secret]]),
  fallbackSecret: undefined,
  ...rest,
});

/** Undefined for an endpoint that the built-in receiver serves. */
export function realUrlOf(name: string, { url }: EndpointSpec, { targets }: Bindings): string | undefined {
  return targets.get(name) ?? (url === LATER ? undefined : url);
}

export function secretOf(name: string, spec: EndpointSpec, bindings: Bindings): string | undefined {
  return bindings.secrets.get(name) ?? spec.secret ?? bindings.fallbackSecret;
}

export function usesRealHandler({ specs, placed }: Scenario, bindings: Bindings): boolean {
  return (
    [...specs].some(([name, spec]) => realUrlOf(name, spec, bindings)) || placed.some(({ step }) => step.update?.url)
  );
}

function stepProblems({ step, path }: PlacedStep, mayExec: boolean, settings: RunSettings): Problem[] {
  const { app } = settings;
  const name = actionOf(step);
  const refuse = (cause: string) => [{ path: [...path, name], cause, isKey: true }];
  const isCrash = step.fault?.kind === "crash";
  const request = requestIn(step.check);
  if ((step.exec || (step.check && !request)) && !mayExec)
    return refuse("runs a shell command, which needs --allow-exec");
  if ((isCrash || ["kill", "stop", "start", "restart"].includes(name)) && !app.start)
    return refuse(
      "needs an application that Hookladder starts. Give app.start in hookladder.yaml, and play this with `hookladder test`",
    );
  if (isCrash && (step.fault?.endpoint ?? APP_ENDPOINT) !== APP_ENDPOINT)
    return refuse(`only the application, "${APP_ENDPOINT}", can crash`);
  if (name === "subscriber" && !app.subscribe)
    return refuse("needs app.subscribe and app.access, and `hookladder test`");
  if ((name === "break" || name === "repair") && !canBreak(settings))
    return refuse(
      `needs ${app.start ? "app.database, or " : ""}${settingName(settings, "break")} and ${settingName(settings, "repair")}`,
    );
  return [
    ...requestProblems(settings, [...path, name], request?.address, step.exec?.payment ? ORDER_VARIABLES : []),
    ...variableProblems(settings, [...path, name, "env"], (step.start ?? step.restart)?.env),
  ];
}

function checkScenario(scenario: Scenario, bindings: Bindings, settings: RunSettings): void {
  const { file, specs, placed } = scenario;
  for (const [name, spec] of specs) {
    if (bindings.targets.has(name) && !secretOf(name, spec, bindings)) {
      throw badInput(
        `--target ${name} has no secret. Give the one that the handler uses with --secret ${name}=… or HOOKLADDER_SECRET.`,
      );
    }
    if (
      realUrlOf(name, spec, bindings) &&
      (spec.receiver || placed.some(({ step }) => step.receiver?.endpoint === name))
    ) {
      throw badInput(
        `${file.path} has settings for the built-in receiver of "${name}", so that endpoint can't be a real handler.`,
      );
    }
  }
  const mayExec = bindings.mayExec(scenario);
  const problems = placed.flatMap((each) => stepProblems(each, mayExec, settings));
  if (problems.length > 0) throw file.refuse(problems);
}

export const endpointNames = (scenarios: Scenario[]) => [
  ...new Set(scenarios.flatMap(({ specs }) => [...specs.keys()])),
];

/** Refuses, before anything is sent, a run that wouldn't test what its flags say. */
export function checkBindings(scenarios: Scenario[], bindings: Bindings, settings: RunSettings): void {
  const names = endpointNames(scenarios);
  for (const [flag, given] of [
    ["--target", bindings.targets],
    ["--secret", bindings.secrets],
  ] as const) {
    const unknown = [...given.keys()].find((name) => !names.includes(name));
    if (unknown !== undefined && settings.projectFolder === undefined)
      throw badInput(`${flag} ${unknown} matches no endpoint; ${spellingHint(unknown, names)}`);
  }
  const playable = scenarios.filter(({ notApplicable }) => !notApplicable);
  if (playable.length === 0) {
    throw badInput(
      `No scenario means anything for ${settings.simulator.gateway.title}. ${scenarios[0]?.file.path}: ${scenarios[0]?.notApplicable} Choose the gateway with --gateway.`,
    );
  }
  for (const scenario of playable) checkScenario(scenario, bindings, settings);
  if (
    settings.app.probe &&
    settings.projectFolder === undefined &&
    !playable.some((scenario) => usesRealHandler(scenario, bindings))
  ) {
    throw badInput(
      "--probe looks into a real application, but every endpoint is the built-in receiver. Add --target NAME=URL.",
    );
  }
}
