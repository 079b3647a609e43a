import { resolve } from "node:path";
import { stopwatchMs } from "../../shared/timers.ts";
import type { AuditResult, NotTried } from "../audit/check.ts";
import { listedChecks, runAudit } from "../audit/run.ts";
import { APP_ENDPOINT } from "../rig.ts";
import type { Bindings } from "../scenario/bindings.ts";
import { checkBindings } from "../scenario/bindings.ts";
import { findScenarioFiles } from "../scenario/find.ts";
import type { Scenario } from "../scenario/load.ts";
import { loadScenarios } from "../scenario/load.ts";
import type { RunResult } from "../scenario/result.ts";
import { runScenarios } from "../scenario/run.ts";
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
  /** The part of it that was spent waiting for the application. */
  asleep_ms: number;
  interrupted?: true;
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

  const parts = await withRig(settings, async (rig) => {
    const audit = isAudited ? await runAudit(rig, choices) : null;
    // Scenarios would only say again, and slowly, that a genuine payment doesn't work.
    const isHopeless = audit?.checks.some(({ id, verdict }) => id === "genuine" && verdict === "fail");
    const { home, waiting } = rig;
    const played = home && scenarios.length > 0 && !isHopeless && !waiting.wasInterrupted;
    const run = played ? await runScenarios(rig, scenarios, bindingsTo(home.url, home.secret)) : null;
    const unplayed =
      scenarios.length > 0 && !played
        ? [
            {
              id: "scenarios",
              needs: waiting.wasInterrupted ? "time" : "genuine",
              how: waiting.wasInterrupted ? "The run was interrupted." : "Mend genuine first.",
            },
          ]
        : [];
    return { audit, run, unplayed, waiting };
  });

  const { audit, run, unplayed, waiting } = parts;
  const not_tried = [...(audit?.not_tried ?? []), ...unplayed];
  const ok = (audit?.ok ?? true) && (run?.ok ?? true) && !(strict && not_tried.length > 0) && !waiting.wasInterrupted;
  return {
    ok,
    audit,
    scenarios: run,
    explore: null,
    not_tried,
    duration_ms: Math.round(stopwatchMs() - startedAt),
    asleep_ms: Math.round(waiting.asleepMs),
    ...(waiting.wasInterrupted && { interrupted: true }),
  };
}
