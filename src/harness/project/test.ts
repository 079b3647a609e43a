import { resolve } from "node:path";
import { HookladderError } from "../../shared/errors.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import type { Waiting } from "../app/waiting.ts";
import type { AuditResult, NotTried } from "../audit/result.ts";
import { listedChecks, runAudit } from "../audit/run.ts";
import { APP_ENDPOINT } from "../rig.ts";
import type { Bindings } from "../scenario/bindings.ts";
import { checkBindings } from "../scenario/bindings.ts";
import { findScenarioFiles } from "../scenario/find.ts";
import type { Scenario } from "../scenario/load.ts";
import { loadScenarios } from "../scenario/load.ts";
import type { RunResult, ScenarioResult } from "../scenario/result.ts";
import { runScenarios, summed } from "../scenario/run.ts";
import type { ScenarioInput } from "../scenario/schema.ts";
import { withRig } from "../with-rig.ts";
import type { Project } from "./project.ts";

export interface TestChoices {
  /** When there are any, only these are played. */
  files: (string | ScenarioInput)[];
  only: string[];
  skip: string[];
  strict: boolean;
  allowExec: boolean;
  /** The words that repeat this run, for `--only` to follow. */
  command: string;
}

export interface TestResult {
  ok: boolean;
  /** Null for a part that wasn't run. */
  audit: AuditResult | null;
  scenarios: RunResult | null;
  explore: null;
  not_tried: NotTried[];
  duration_ms: number;
  /** The parts of it that were spent waiting for the application to start, and waiting for anything else. */
  starting_ms: number;
  asleep_ms: number;
  interrupted?: true;
  /** What ended the run early, after it had found something out. */
  error?: { code: string; message: string };
}

function scenariosOf({ settings, scenarios: own }: Project, { files, only, allowExec }: TestChoices) {
  const sources = files.length > 0 ? files : only.length > 0 ? [] : ["builtin:handler", ...own];
  const scenarios = loadScenarios(sources, { ...settings.simulator, implicitEndpoint: APP_ENDPOINT });
  const listed = new Set(
    findScenarioFiles(own.filter((each) => typeof each === "string")).map((path) => resolve(path)),
  );
  const mayExec = ({ file }: Scenario) => allowExec || files.length === 0 || listed.has(resolve(file.path));
  return { scenarios, mayExec };
}

/** Starts the application, and runs the audit and the scenarios against it. */
export async function testProject(project: Project, choices: TestChoices): Promise<TestResult> {
  const startedAt = stopwatchMs();
  const { settings } = project;
  const { files, only, strict } = choices;
  const isAudited = files.length === 0 || only.length > 0;
  const { scenarios, mayExec } = scenariosOf(project, choices);
  const bindingsTo = (url: string, secret: string): Bindings => ({
    targets: new Map([[APP_ENDPOINT, url]]),
    secrets: new Map([[APP_ENDPOINT, secret]]),
    fallbackSecret: undefined,
    mayExec,
    strict,
  });
  // All that can be refused is refused before the application is started.
  listedChecks(settings.simulator.gateway, choices);
  if (scenarios.length > 0) checkBindings(scenarios, bindingsTo("http://localhost/", "secret"), settings);

  const parts: { audit?: AuditResult; run?: RunResult; waiting?: Waiting } = {};
  const played: ScenarioResult[] = [];
  const error = await withRig(settings, async (rig) => {
    const { home, waiting } = rig;
    parts.waiting = waiting;
    if (isAudited) parts.audit = await runAudit(rig, choices, (audit) => Object.assign(parts, { audit }));
    // Scenarios would only say again, and slowly, that a genuine payment doesn't work.
    const isHopeless = parts.audit?.checks.some(({ id, verdict }) => id === "genuine" && verdict === "fail");
    if (home && scenarios.length > 0 && !isHopeless && !waiting.wasInterrupted)
      parts.run = await runScenarios(rig, scenarios, bindingsTo(home.url, home.secret), (each) => played.push(each));
    return undefined;
  }).catch((error) => {
    const hasResults = parts.audit !== undefined || played.length > 0;
    if (!hasResults || !(error instanceof HookladderError) || error.status < 500) throw error;
    return { code: error.code, message: error.message };
  });

  const { audit = null, waiting } = parts;
  const run = parts.run ?? (played.length > 0 ? summed(played, scenarios.length) : null);
  const [needs, how] = waiting?.wasInterrupted
    ? ["time", "The run was interrupted."]
    : error
      ? ["time", "The run ended early."]
      : ["genuine", "Mend genuine first."];
  const not_tried = [
    ...(audit?.not_tried ?? []),
    ...(scenarios.length > 0 && !run ? [{ id: "scenarios", needs, how }] : []),
  ];
  const ok =
    (audit?.ok ?? true) && (run?.ok ?? true) && !(strict && not_tried.length > 0) && !waiting?.wasInterrupted && !error;
  return {
    ok,
    audit,
    scenarios: run,
    explore: null,
    not_tried,
    duration_ms: Math.round(stopwatchMs() - startedAt),
    starting_ms: Math.round(waiting?.startingMs ?? 0),
    asleep_ms: Math.round(waiting?.asleepMs ?? 0),
    ...(waiting?.wasInterrupted && { interrupted: true }),
    ...(error && { error }),
  };
}
