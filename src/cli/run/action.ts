import { type Bindings, usesRealHandler } from "../../harness/scenario/bindings.ts";
import { findScenarioFiles } from "../../harness/scenario/find.ts";
import { loadScenario } from "../../harness/scenario/load.ts";
import { junitSuites, scenarioLines, summaryLines } from "../../harness/scenario/reports.ts";
import { runScenarios } from "../../harness/scenario/run.ts";
import { badInput } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { EXIT } from "../exit-codes.ts";
import { type ApplicationFlags, accessOf, withJunit } from "../flags/application.ts";
import { checked } from "../flags/server.ts";
import { print } from "../output/print.ts";

interface RunFlags extends ApplicationFlags {
  target?: string[];
  secret?: string[];
  allowExec?: boolean;
}

/** A URL or a secret may hold an "=" of its own. */
const NAMED = /^(?!whsec_)([^=:/]+)=(.*)$/s;

function byName(
  flag: string,
  given: string[],
  schema: typeof field.endpointUrl | typeof field.secret,
): Map<string, string> {
  const values = new Map<string, string>();
  for (const each of given) {
    const [, name, value = ""] = NAMED.exec(each) ?? [];
    if (!name) throw badInput(`${flag} needs the endpoint's name in front, as ${flag} shop=…`);
    if (values.has(name)) throw badInput(`${flag} ${name} is given twice.`);
    values.set(name, checked(`${flag} ${name}`, schema, value));
  }
  return values;
}

async function bindingsOf(flags: RunFlags): Promise<Bindings> {
  const { target = [], secret = [] } = flags;
  const bareSecret = secret.length === 1 && !NAMED.test(secret[0] ?? "") ? secret[0] : undefined;
  return {
    ...(await accessOf(flags)),
    targets: byName("--target", target, field.endpointUrl),
    secrets: byName("--secret", bareSecret === undefined ? secret : [], field.secret),
    fallbackSecret: bareSecret ?? process.env.HOOKLADDER_SECRET,
    allowExec: flags.allowExec ?? false,
  };
}

export function run(sources: string[], flags: RunFlags): Promise<void> {
  return withJunit(flags.junit, async () => {
    const bindings = await bindingsOf(flags);
    const scenarios = findScenarioFiles(sources).map((path) => loadScenario(path, process.env));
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
