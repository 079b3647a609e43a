import { resolve } from "node:path";
import { badInput, HookladderError } from "../../shared/errors.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { whyGone } from "../app/alive.ts";
import { APP_ENDPOINT } from "../app/handlers.ts";
import { hasProbe, sellsOnlySubscriptions } from "../app/settings.ts";
import { planAudit } from "../audit/choices.ts";
import type { AuditResult } from "../audit/result.ts";
import { Audit } from "../audit/whole.ts";
import { featuresOfChecks } from "../explore/features.ts";
import { searchChoices } from "../explore/options.ts";
import { LASTING } from "../explore/player.ts";
import { searchVerdicts } from "../explore/reports.ts";
import type { ExploreResult } from "../explore/result.ts";
import type { SearchChoices } from "../explore/search.ts";
import { searchProject } from "../explore/whole.ts";
import type { Calls } from "../report/calls.ts";
import { callsOf, type TestContext } from "../run/context.ts";
import { depthOf } from "../run/depth.ts";
import { withContext } from "../run/with-context.ts";
import { applicationBindings, checkBindings } from "../scenario/bindings.ts";
import { findScenarioFiles } from "../scenario/find.ts";
import { loadScenarios, type Scenario } from "../scenario/load.ts";
import { requireCaptures } from "../scenario/replay.ts";
import type { RunResult, ScenarioResult } from "../scenario/result.ts";
import { runScenarios, summed } from "../scenario/run.ts";
import type { ScenarioInput } from "../scenario/schema.ts";
import type { Project } from "./project.ts";
import { SEARCH, summarize, type TestResult } from "./result.ts";

const SHRINK_MS = 10 * SECOND_MS;

export interface TestChoices {
  /** When there are any, only these are played. */
  files: (string | ScenarioInput)[];
  only: string[];
  skip: string[];
  strict: boolean;
  allowExec: boolean;
  thorough: boolean;
  /** The words that repeat this run, for `--only` to follow. */
  command: string;
}

/** Its seed is fixed, so that every run tries the same. */
function searchFor(project: Project, { skip, command }: TestChoices): SearchChoices {
  const { schedules: runs, histories } = depthOf(project.settings);
  const given = { seed: 1, runs, shrink_for: SHRINK_MS, bail: true, skip: featuresOfChecks(skip) };
  const choices = { ...searchChoices(project, given, command), histories };
  return project.settings.isThorough ? choices : { ...choices, lingerMs: 0 };
}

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

/** After this failure, scenarios would only say again, and slowly, that a genuine payment doesn't work. */
const blockingCheck = ({ known }: TestContext) =>
  [...known.failed].find(([id, harm]) => id === "genuine" || harm === "stuck")?.[0];

/** Starts the application, and runs the audit, the scenarios and a search against it. */
export async function testProject(given: Project, asked: TestChoices): Promise<TestResult> {
  const startedAt = stopwatchMs();
  const settings = { ...given.settings, isThorough: asked.thorough };
  const project = { ...given, settings };
  const choices = { ...asked, skip: asked.skip.filter((id) => id !== SEARCH) };
  const { files, only, strict, command } = choices;
  if (only.includes(SEARCH)) throw badInput('The search has a command of its own: "hookladder explore".');
  const isSearched = files.length === 0 && only.length === 0 && !asked.skip.includes(SEARCH);
  const searching = searchFor(project, choices);
  const { scenarios, mayExec } = scenariosOf(project, choices);
  const bindingsTo = (url: string, secret: string) =>
    applicationBindings({ url, secret }, { mayExec, strict, command });
  // All that can be refused is refused before the application is started.
  const plan = planAudit(settings, choices);
  if (scenarios.length > 0) checkBindings(scenarios, bindingsTo("http://localhost/", "secret"), settings);
  await requireCaptures(scenarios.filter(({ notApplicable }) => !notApplicable));

  const parts: { audit?: AuditResult; run?: RunResult; explore?: ExploreResult; calls?: Calls } = {};
  const played: ScenarioResult[] = [];
  let used: TestContext | undefined;
  async function playOthers(context: TestContext): Promise<void> {
    const [{ home }, { waiting, known }] = [context.handlers, context];
    if (home && scenarios.length > 0 && !blockingCheck(context) && !waiting.wasInterrupted)
      parts.run = await runScenarios(context, scenarios, bindingsTo(home.url, home.secret), (each) =>
        played.push(each),
      );
    const isHandlerLost = !context.app && home && (await whyGone(context, home, { withinMs: 0 }));
    const isPlayed = scenarios.length === 0 || parts.run?.counts.error === 0;
    const hasOrders = context.effects !== undefined;
    if (!isSearched || !(hasOrders || settings.app.subscribe) || !isPlayed || isHandlerLost || waiting.wasInterrupted)
      return;
    const harms = [...known.failed.values(), ...played.map(({ harm }) => harm)];
    const after = { isDamaged: LASTING.some((harm) => harms.includes(harm)) };
    parts.explore = await searchProject(context, { ...searching, after }, hasOrders);
    for (const ended of searchVerdicts(parts.explore)) settings.onVerdict?.(ended);
  }
  const error = await withContext(settings, async (context) => {
    used = context;
    const audit = files.length === 0 || only.length > 0 ? new Audit(context, plan) : undefined;
    try {
      await audit?.begin();
      await playOthers(context);
      if (!parts.explore?.error) await audit?.finish();
      return parts.explore?.error;
    } finally {
      Object.assign(parts, { audit: audit?.hasResults ? audit.result() : undefined, calls: callsOf(context) });
    }
  }).catch((error) => {
    const hasResults = parts.audit !== undefined || played.length > 0;
    if (!hasResults || !(error instanceof HookladderError) || error.status < 500) throw error;
    return { code: error.code, message: error.message };
  });

  const canSee = used?.learning?.failure?.isItsFault !== false && hasProbe(settings);
  const result = {
    ...summarize({
      ...parts,
      run: parts.run ?? (played.length > 0 ? summed(played, scenarios.length) : undefined),
      planned: {
        scenarios: scenarios.length > 0,
        search: isSearched,
        hasProbe: sellsOnlySubscriptions(settings) || canSee,
      },
      addProbe: hasProbe(settings) ? "Add app.probe." : "Add app.database or app.probe.",
      blockedBy: used && blockingCheck(used),
      strict,
      error,
      wasInterrupted: used?.waiting.wasInterrupted,
    }),
    starts: used?.app?.starts ?? 0,
    duration_ms: Math.round(stopwatchMs() - startedAt),
    starting_ms: Math.round(used?.waiting.startingMs ?? 0),
    asleep_ms: Math.round(used?.waiting.asleepMs ?? 0),
  };
  // Its parts were collected on the way, so that an error doesn't lose them.
  return used?.environment.masker.masked(result) ?? result;
}
