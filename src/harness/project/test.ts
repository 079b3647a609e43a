import { resolve } from "node:path";
import { badInput, HookladderError } from "../../shared/errors.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import type { Waiting } from "../app/waiting.ts";
import type { AuditResult, NotTried } from "../audit/result.ts";
import { listedChecks, runAudit } from "../audit/run.ts";
import { ingredientsOfChecks } from "../explore/ingredients.ts";
import { searchChoices } from "../explore/options.ts";
import type { ExploreResult } from "../explore/result.ts";
import { search } from "../explore/search.ts";
import { APP_ENDPOINT } from "../rig.ts";
import { applicationBindings, checkBindings } from "../scenario/bindings.ts";
import { findScenarioFiles } from "../scenario/find.ts";
import type { Scenario } from "../scenario/load.ts";
import { loadScenarios } from "../scenario/load.ts";
import { requireCaptures } from "../scenario/replay.ts";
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
  explore: ExploreResult | null;
  not_tried: NotTried[];
  duration_ms: number;
  /** The parts of it that were spent waiting for the application to start, and waiting for anything else. */
  starting_ms: number;
  asleep_ms: number;
  interrupted?: true;
  /** What ended the run early, after it had found something out. */
  error?: { code: string; message: string };
}

/** The name by which `--skip` leaves the search out. */
const SEARCH = "explore";
const SHORT_SEARCH = { seed: 1, runs: 14, for: 30 * SECOND_MS, shrink_for: 10 * SECOND_MS, bail: true };

const SHORT_LINGER_MS = 10 * SECOND_MS;

function scenariosOf({ settings, scenarios: own }: Project, { files, only, allowExec }: TestChoices) {
  const sources = files.length > 0 ? files : only.length > 0 ? [] : ["builtin:handler", ...own];
  const scenarios = loadScenarios(sources, { ...settings.simulator, implicitEndpoint: APP_ENDPOINT });
  const listed = new Set(
    findScenarioFiles(own.filter((each) => typeof each === "string")).map((path) => resolve(path)),
  );
  const mayExec = ({ file }: Scenario) => allowExec || files.length === 0 || listed.has(resolve(file.path));
  return { scenarios, mayExec };
}

/** Starts the application, and runs the audit, the scenarios and a short search against it. */
export async function testProject(project: Project, given: TestChoices): Promise<TestResult> {
  const startedAt = stopwatchMs();
  const { settings } = project;
  const choices = { ...given, skip: given.skip.filter((id) => id !== SEARCH) };
  const { files, only, strict } = choices;
  if (only.includes(SEARCH)) throw badInput('The search has a command of its own: "hookladder explore".');
  const isSearched = files.length === 0 && only.length === 0 && !given.skip.includes(SEARCH);
  const searching = searchChoices(
    project,
    { ...SHORT_SEARCH, skip: ingredientsOfChecks(choices.skip) },
    choices.command,
    SHORT_LINGER_MS,
  );
  const isAudited = files.length === 0 || only.length > 0;
  const { scenarios, mayExec } = scenariosOf(project, choices);
  const bindingsTo = (url: string, secret: string) => applicationBindings({ url, secret }, { mayExec, strict });
  // All that can be refused is refused before the application is started.
  listedChecks(settings.simulator.gateway, choices);
  if (scenarios.length > 0) checkBindings(scenarios, bindingsTo("http://localhost/", "secret"), settings);

  await requireCaptures(scenarios.filter(({ notApplicable }) => !notApplicable));

  const parts: { audit?: AuditResult; run?: RunResult; explore?: ExploreResult; waiting?: Waiting } = {};
  const played: ScenarioResult[] = [];
  const error = await withRig(settings, async (rig) => {
    const { home, waiting } = rig;
    parts.waiting = waiting;
    if (isAudited) parts.audit = await runAudit(rig, choices, (audit) => Object.assign(parts, { audit }));
    // Scenarios would only say again, and slowly, that a genuine payment doesn't work.
    const isHopeless = parts.audit?.checks.some(({ id, verdict }) => id === "genuine" && verdict === "fail");
    if (home && scenarios.length > 0 && !isHopeless && !waiting.wasInterrupted)
      parts.run = await runScenarios(rig, scenarios, bindingsTo(home.url, home.secret), (each) => played.push(each));
    const isHandlerLost = !rig.app && home && (await rig.whyGone(home, 0));
    if (isSearched && rig.effects && parts.run?.counts.error === 0 && !isHandlerLost && !waiting.wasInterrupted)
      parts.explore = await search(rig, { ...searching, isUsed: true });
    return parts.explore?.error;
  }).catch((error) => {
    const hasResults = parts.audit !== undefined || played.length > 0;
    if (!hasResults || !(error instanceof HookladderError) || error.status < 500) throw error;
    return { code: error.code, message: error.message };
  });

  const { audit = null, explore = null, waiting } = parts;
  const run = parts.run ?? (played.length > 0 ? summed(played, scenarios.length) : null);
  const [needs, how] = waiting?.wasInterrupted
    ? ["time", "The run was interrupted."]
    : error
      ? ["time", "The run ended early."]
      : run
        ? ["scenarios", "Mend what stopped the scenarios first."]
        : ["genuine", "Mend genuine first."];
  const not_tried = [
    ...(audit?.not_tried ?? []),
    ...(scenarios.length > 0 && !run ? [{ id: "scenarios", needs, how }] : []),
    ...(isSearched && !explore && settings.app.probe ? [{ id: SEARCH, needs, how }] : []),
    ...(isSearched && !settings.app.probe ? [{ id: SEARCH, needs: "probe", how: "Add app.probe." }] : []),
    // The audit has said what else the search lacks, under the names that `--skip` takes.
    ...(explore?.not_tried.filter(({ needs }) => needs === "balanced books") ?? []),
  ];
  const ok =
    (audit?.ok ?? true) &&
    (run?.ok ?? true) &&
    (explore?.ok ?? true) &&
    !(strict && not_tried.length > 0) &&
    !waiting?.wasInterrupted &&
    !error;
  return {
    ok,
    audit,
    scenarios: run,
    explore,
    not_tried,
    duration_ms: Math.round(stopwatchMs() - startedAt),
    starting_ms: Math.round(waiting?.startingMs ?? 0),
    asleep_ms: Math.round(waiting?.asleepMs ?? 0),
    ...(waiting?.wasInterrupted && { interrupted: true }),
    ...(error && { error }),
  };
}
