import type * as z from "zod";
import type { ApplicationAccess } from "../../harness/app/access.ts";
import { type Bindings, endpointNames, usesRealHandler } from "../../harness/scenario/bindings.ts";
import { findScenarioFiles } from "../../harness/scenario/find.ts";
import type { Scenario } from "../../harness/scenario/load.ts";
import { loadScenario } from "../../harness/scenario/load.ts";
import { junitSuites, scenarioLines, summaryLines } from "../../harness/scenario/reports.ts";
import { runScenarios } from "../../harness/scenario/run.ts";
import { badInput } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { gatewayFields } from "../../shared/input/gateway-fields.ts";
import { likelySpelling } from "../../shared/input/spelling.ts";
import { EXIT } from "../exit-codes.ts";
import { type ApplicationFlags, accessOf, withJunit } from "../flags/application.ts";
import { checked } from "../flags/server.ts";
import { print } from "../output/print.ts";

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
  { target = [], secret = [], allowExec = false }: RunFlags,
  access: ApplicationAccess,
  scenarios: Scenario[],
): Bindings {
  const names = endpointNames(scenarios);
  const { secret: schema } = gatewayFields(access.simulator.gateway);
  const [bare, secondBare] = secret.filter((given) => !namedSecret(given, names));
  if (secondBare !== undefined)
    throw badInput(`With several secrets, put each one's endpoint in front, as --secret ${names[0] ?? "shop"}=…`);
  const fallback = bare ?? (process.env.HOOKLADDER_SECRET || undefined);
  return {
    ...access,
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
    allowExec,
  };
}

export function run(sources: string[], flags: RunFlags): Promise<void> {
  return withJunit(flags.junit, async () => {
    const access = await accessOf(flags);
    const scenarios = findScenarioFiles(sources).map((path) => loadScenario(path, process.env, access.simulator));
    const bindings = bindingsOf(flags, access, scenarios);
    const result = await runScenarios(scenarios, bindings, (each) => {
      if (!flags.json) console.log(scenarioLines(each).join("\n"));
    });
    print(flags, result, () =>
      summaryLines(
        result,
        scenarios.some((scenario) => usesRealHandler(scenario, bindings)),
      ),
    );
    process.exitCode = result.counts.error > 0 ? EXIT.couldNotRun : result.ok ? EXIT.fine : EXIT.checkFailed;
    return junitSuites(result, bindings.strict);
  });
}
