import type * as z from "zod";
import type { Gateway } from "../../gateways/gateway.ts";
import { unsimulatedAsNotTried } from "../../harness/report/calls.ts";
import { notTriedSuites } from "../../harness/report/not-tried.ts";
import { withContext } from "../../harness/run/with-context.ts";
import { type Bindings, checkBindings, endpointNames, usesRealHandler } from "../../harness/scenario/bindings.ts";
import { loadScenarios, type Scenario } from "../../harness/scenario/load.ts";
import { junitSuites, scenarioLines, summaryLines } from "../../harness/scenario/reports.ts";
import type { ScenarioResult } from "../../harness/scenario/result.ts";
import { runScenarios } from "../../harness/scenario/run.ts";
import { badInput } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { gatewayFields } from "../../shared/input/gateway-fields.ts";
import { likelySpelling } from "../../shared/input/spelling.ts";
import { type ApplicationFlags, runSettingsOf } from "../flags/application.ts";
import { checked } from "../flags/server.ts";
import { print } from "../output/print.ts";
import { reporting } from "../reporting.ts";

interface RunFlags extends ApplicationFlags {
  target?: string[];
  secret?: string[];
  allowExec?: boolean;
}

/** A URL may hold an "=" of its own. */
const NAMED_URL = /^([^=:/]+)=(.*)$/s;

function byName(flag: string, pairs: [string, string][], schema: z.ZodType<string, string>): Map<string, string> {
  const values = new Map<string, string>();
  for (const [name, value] of pairs) {
    if (values.has(name)) throw badInput(`${flag} ${name} is given twice.`);
    values.set(name, checked(`${flag} ${name}`, schema, value));
  }
  return values;
}

function namedTarget(given: string): [string, string] {
  const [, name, url = ""] = NAMED_URL.exec(given) ?? [];
  if (!name) throw badInput("--target needs the endpoint's name in front, as --target shop=…");
  return [name, url];
}

/** A secret may hold any character, so only an endpoint's name before the "=" makes it a named one. It is never quoted. */
function namedSecret(given: string, names: string[]): [string, string] | undefined {
  const name = names.find((each) => given.startsWith(`${each}=`));
  if (name) return [name, given.slice(name.length + 1)];
  const [, before = ""] = /^([^=]+)=[^=]/.exec(given) ?? [];
  const meant = before.length > 2 && likelySpelling(before, names);
  if (!meant) return undefined;
  throw badInput(
    `--secret: what stands before the "=" is no endpoint's name; did you mean "${meant}"? If it is part of the secret, put ${meant}= in front.`,
  );
}

function bindingsOf(
  { target = [], secret = [], allowExec = false, strict = false }: RunFlags,
  gateway: Gateway,
  scenarios: Scenario[],
): Bindings {
  const names = endpointNames(scenarios);
  const { secret: schema } = gatewayFields(gateway);
  const [bare, secondBare] = secret.filter((given) => !namedSecret(given, names));
  if (secondBare !== undefined)
    throw badInput(`With several secrets, put each one's endpoint in front, as --secret ${names[0] ?? "shop"}=…`);
  const fallback = bare ?? (process.env.HOOKLADDER_SECRET || undefined);
  return {
    targets: byName("--target", target.map(namedTarget), field.endpointUrl),
    secrets: byName(
      "--secret",
      secret.map((given) => namedSecret(given, names)).filter((pair) => pair !== undefined),
      schema,
    ),
    fallbackSecret:
      fallback === undefined
        ? undefined
        : checked(bare === undefined ? "HOOKLADDER_SECRET" : "--secret", schema, fallback),
    mayExec: () => allowExec,
    strict,
  };
}

export function run(sources: string[], flags: RunFlags): Promise<void> {
  return reporting(flags, async ({ signal }) => {
    const settings = { ...(await runSettingsOf(flags)), signal };
    const scenarios = loadScenarios(sources, settings.simulator);
    const bindings = bindingsOf(flags, settings.simulator.gateway, scenarios);
    checkBindings(scenarios, bindings, settings);
    const onResult = (each: ScenarioResult) => flags.json || console.log(scenarioLines(each).join("\n"));
    const result = await withContext(settings, (context) =>
      runScenarios(context, scenarios, bindings, (each) => onResult(context.environment.masker.masked(each))),
    );
    print(flags, result, () =>
      summaryLines(
        result,
        scenarios.some((scenario) => usesRealHandler(scenario, bindings)),
      ),
    );
    const suites = [
      ...junitSuites(result, bindings.strict),
      ...notTriedSuites(unsimulatedAsNotTried(result), bindings.strict),
    ];
    return { suites, ok: result.ok, couldNotRun: result.counts.error > 0 };
  });
}
