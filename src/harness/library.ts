// The harness as the library offers it: options are checked here, as flags are on the command line.

import * as z from "zod";
import { loadGateway } from "../gateways/list.ts";
import { accessOptions, appOptions } from "../shared/config/app.ts";
import { readConfigFile } from "../shared/config/config-file.ts";
import { options as simulatorOptions } from "../shared/config/options.ts";
import { cannotRun } from "../shared/errors.ts";
import * as field from "../shared/input/fields.ts";
import { gatewayFields } from "../shared/input/gateway-fields.ts";
import { validate } from "../shared/input/validate.ts";
import { isTree } from "../shared/paths.ts";
import { DEFAULT_SETTLE_MS, type RunSettings } from "./app/settings.ts";
import { planAudit } from "./audit/choices.ts";
import type { AuditResult } from "./audit/result.ts";
import { runAudit } from "./audit/whole.ts";
import { searchOptions } from "./explore/options.ts";
import type { ExploreResult } from "./explore/result.ts";
import { exploreProject } from "./project/explore.ts";
import { type Project, projectOf, requireConfigFile } from "./project/project.ts";
import type { TestResult } from "./project/result.ts";
import { testProject } from "./project/test.ts";
import { commandLine, repeatCommand } from "./run/repeat.ts";
import { gatewayAt } from "./run/shared-server.ts";
import { withContext } from "./run/with-context.ts";
import { type Bindings, checkBindings } from "./scenario/bindings.ts";
import { loadScenarios } from "./scenario/load.ts";
import type { RunResult } from "./scenario/result.ts";
import { runScenarios } from "./scenario/run.ts";
import type { ScenarioInput } from "./scenario/schema.ts";

const ids = z.array(z.string()).default([]);
const signal = z.instanceof(AbortSignal).optional();
const strict = z.boolean().default(false);
const sources = z.array(
  z.custom<string | ScenarioInput>(
    (value) => typeof value === "string" || isTree(value),
    "must be a path or a scenario",
  ),
);

const ownSimulator = simulatorOptions.pick({
  gateway: true,
  gateway_options: true,
  port: true,
  host: true,
  token: true,
  public_url: true,
  deadline: true,
  ca_file: true,
  ladder: true,
  concurrency: true,
});
const againstRunning = ownSimulator.extend({ ...accessOptions.shape, server: z.string().optional(), strict, signal });

const auditOptions = againstRunning.extend({ url: field.endpointUrl, secret: field.secret, only: ids, skip: ids });

const runOptions = againstRunning.extend({
  scenarios: sources.min(1),
  targets: z.record(z.string(), field.endpointUrl).default({}),
  secrets: z.record(z.string(), field.secret).default({}),
  secret: field.secret.optional(),
  allow_exec: z.boolean().default(false),
});

const projectOptions = ownSimulator.extend({
  config: z.string().optional(),
  app: appOptions.optional(),
  app_log: z.string().optional(),
  on_progress: z
    .custom<(doing: string) => void>((value) => typeof value === "function", "must be a function")
    .optional(),
  signal,
});

const exploreOptions = projectOptions.extend(searchOptions.shape);

const testOptions = projectOptions.extend({
  files: sources.default([]),
  only: ids,
  skip: ids,
  allow_exec: z.boolean().default(false),
  thorough: z.boolean().default(false),
  strict,
});

export type AuditOptions = z.input<typeof auditOptions>;
export type RunOptions = z.input<typeof runOptions>;
export type ExploreOptions = z.input<typeof exploreOptions>;
export type TestOptions = z.input<typeof testOptions>;

/** The keys of `value` that a schema knows, and that are given. */
function partOf<T extends z.ZodObject>(schema: T, value: z.output<T>): z.output<T> {
  return Object.fromEntries(
    Object.entries(value).filter(([key, each]) => key in schema.shape && each !== undefined),
  ) as z.output<T>;
}

async function settingsOf(given: z.output<typeof againstRunning>): Promise<RunSettings> {
  const { gateway, ...simulator } = partOf(ownSimulator, given);
  const { server, token, signal } = given;
  const app = { settle: DEFAULT_SETTLE_MS, ...partOf(accessOptions, given) };
  return {
    simulator: { ...simulator, gateway: await loadGateway(gateway ?? (await gatewayAt(server, token))) },
    app,
    server,
    signal,
  };
}

/** Audits a webhook handler. It resolves whatever the verdicts are, and rejects when the audit can't run. */
export async function audit(options: AuditOptions): Promise<AuditResult> {
  const given = validate(auditOptions, options);
  const { url: webhook, secret } = given;
  const settings = await settingsOf(given);
  validate(z.object({ secret: gatewayFields(settings.simulator.gateway).secret }), { secret });
  const plan = planAudit(settings, { ...given, command: repeatCommand(webhook, options) });
  return withContext({ ...settings, app: { ...settings.app, webhook, secret } }, (context) => runAudit(context, plan));
}

/** Plays scenarios, from files or as objects. It resolves whatever the verdicts are. */
export async function run(options: RunOptions): Promise<RunResult> {
  const given = validate(runOptions, options);
  const settings = await settingsOf(given);
  const scenarios = loadScenarios(given.scenarios, settings.simulator);
  const bindings: Bindings = {
    targets: new Map(Object.entries(given.targets)),
    secrets: new Map(Object.entries(given.secrets)),
    fallbackSecret: given.secret,
    mayExec: () => given.allow_exec,
    strict: given.strict,
  };
  checkBindings(scenarios, bindings, settings);
  return withContext(settings, (context) => runScenarios(context, scenarios, bindings));
}

async function projectFrom(given: z.output<typeof projectOptions>): Promise<Project> {
  const path = given.config ?? (given.app ? undefined : requireConfigFile());
  const inFile = path === undefined ? undefined : readConfigFile(path, process.env);
  const { gateway, ...rest } = { ...inFile?.settings, ...partOf(ownSimulator, given) };
  const simulator = { ...rest, gateway: await loadGateway(gateway) };
  const project: Project = inFile
    ? projectOf({ ...inFile, app: given.app ?? inFile.app }, simulator)
    : { settings: { simulator, app: given.app ?? {}, projectFolder: process.cwd() }, scenarios: [] };
  return {
    ...project,
    settings: { ...project.settings, signal: given.signal, appLog: given.app_log, onProgress: given.on_progress },
  };
}

const testCommand = ({ config, thorough }: { config?: string; thorough?: boolean }) =>
  commandLine(["test"], { config, thorough });

/** Does what `hookladder test` does. `app` stands in for a config file, or for that section of one. */
export async function test(options: TestOptions = {}): Promise<TestResult> {
  const given = validate(testOptions, options);
  return testProject(await projectFrom(given), { ...given, allowExec: given.allow_exec, command: testCommand(given) });
}

/** Does what `hookladder explore` does. It resolves whatever it finds, and rejects when the search can't run. */
export async function explore(options: ExploreOptions = {}): Promise<ExploreResult> {
  const given = validate(exploreOptions, options);
  const result = await exploreProject(await projectFrom(given), given, testCommand(given));
  if (result.error && result.failures.length === 0) throw cannotRun(result.error.code, result.error.message);
  return result;
}
