import { resolve } from "node:path";
import { badInput, HookladderError } from "../../shared/errors.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { whyGone } from "../app/alive.ts";
import { APP_ENDPOINT } from "../app/handlers.ts";
import { hasProbe, sellsOnlySubscriptions } from "../app/settings.ts";
import type { AuditResult } from "../audit/result.ts";
import { auditProject, splitChoices } from "../audit/whole.ts";
import { featuresOfChecks } from "../explore/features.ts";
import { searchChoices } from "../explore/options.ts";
import type { ExploreResult } from "../explore/result.ts";
import { searchProject } from "../explore/whole.ts";
import type { Calls } from "../report/calls.ts";
import { callsOf, type TestContext } from "../run/context.ts";
import { withContext } from "../run/with-context.ts";
import { applicationBindings, checkBindings } from "../scenario/bindings.ts";
import { findScenarioFiles } from "../scenario/find.ts";
import { loadScenarios, type Scenario } from "../scenario/load.ts";
import { requireCaptures } from "../scenario/replay.ts";
import type { RunResult, ScenarioResult } from "../scenario/result.ts";
import { runScenarios, summed } from "../scenario/run.ts";
import type { ScenarioInput } from "../scenario/schema.ts";
import type { Waiting } from "../waiting.ts";
import type { Project } from "./project.ts";
import { SEARCH, summarize, type TestResult } from "./result.ts";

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

const SHORT_SEARCH = { seed: 1, runs: 14, for: 30 * SECOND_MS, shrink_for: 10 * SECOND_MS, bail: true };

const SHORT_LINGER_MS = 10 * SECOND_MS;

function scenariosOf({ settings, scenarios: own }: Project, { files, only, allowExec }: TestChoices) {
  const usual = sellsOnlySubscriptions(settings) ? own : ["builtin:handler", ...own];
  const sources = files.length > 0 ? files : only.length > 0 ? [] : usual;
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
    { ...SHORT_SEARCH, skip: featuresOfChecks(choices.skip) },
    choices.command,
    SHORT_LINGER_MS,
  );
  const isAudited = files.length === 0 || only.length > 0;
  const { scenarios, mayExec } = scenariosOf(project, choices);
  const bindingsTo = (url: string, secret: string) => applicationBindings({ url, secret }, { mayExec, strict });
  // All that can be refused is refused before the application is started.
  splitChoices(settings, choices);
  if (scenarios.length > 0) checkBindings(scenarios, bindingsTo("http://localhost/", "secret"), settings);

  await requireCaptures(scenarios.filter(({ notApplicable }) => !notApplicable));

  const parts: {
    audit?: AuditResult;
    run?: RunResult;
    explore?: ExploreResult;
    waiting?: Waiting;
    calls?: Calls;
    canSee?: boolean;
  } = {};
  const played: ScenarioResult[] = [];
  async function playParts(context: TestContext) {
    const [{ home }, { waiting }] = [context.handlers, context];
    parts.waiting = waiting;
    if (isAudited) parts.audit = await auditProject(context, choices, (audit) => Object.assign(parts, { audit }));
    // Scenarios would only say again, and slowly, that a genuine payment doesn't work.
    const isHopeless = parts.audit?.checks.some(({ id, verdict }) => id === "genuine" && verdict === "fail");
    if (home && scenarios.length > 0 && !isHopeless && !waiting.wasInterrupted)
      parts.run = await runScenarios(context, scenarios, bindingsTo(home.url, home.secret), (each) =>
        played.push(each),
      );
    const isHandlerLost = !context.app && home && (await whyGone(context, home, { withinMs: 0 }));
    const isPlayed = scenarios.length === 0 || parts.run?.counts.error === 0;
    const hasOrders = context.effects !== undefined;
    if (isSearched && (hasOrders || settings.app.subscribe) && isPlayed && !isHandlerLost && !waiting.wasInterrupted)
      parts.explore = await searchProject(context, { ...searching, isUsed: true }, hasOrders);
    return parts.explore?.error;
  }
  const error = await withContext(settings, (context) =>
    playParts(context).finally(() =>
      Object.assign(parts, {
        calls: callsOf(context),
        canSee: context.learning?.failure?.isItsFault === false ? false : undefined,
      }),
    ),
  ).catch((error) => {
    const hasResults = parts.audit !== undefined || played.length > 0;
    if (!hasResults || !(error instanceof HookladderError) || error.status < 500) throw error;
    return { code: error.code, message: error.message };
  });

  const { waiting } = parts;
  return {
    ...summarize({
      ...parts,
      run: parts.run ?? (played.length > 0 ? summed(played, scenarios.length) : undefined),
      planned: {
        scenarios: scenarios.length > 0,
        search: isSearched,
        hasProbe: sellsOnlySubscriptions(settings) || (parts.canSee ?? hasProbe(settings)),
      },
      addProbe: hasProbe(settings) ? "Add app.probe." : "Add app.database or app.probe.",
      strict,
      error,
      wasInterrupted: waiting?.wasInterrupted,
    }),
    duration_ms: Math.round(stopwatchMs() - startedAt),
    starting_ms: Math.round(waiting?.startingMs ?? 0),
    asleep_ms: Math.round(waiting?.asleepMs ?? 0),
  };
}
