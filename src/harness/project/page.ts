// The results of `test` and `explore`, as an HTML report tells them.

import { basename } from "node:path";
import { stripVTControlCharacters as plain } from "node:util";
import type { PageFinding, ReportPage } from "../../control/report.ts";
import { searchTotal } from "../explore/reports.ts";
import type { ExploreResult } from "../explore/result.ts";
import { callNotes, SKIPPED_AS_ASKED } from "../report/calls.ts";
import { adviceOf, type Cause, followersOf } from "../report/findings.ts";
import { notTriedLines } from "../report/not-tried.ts";
import { digestOf } from "./digest.ts";
import type { Project } from "./project.ts";
import { totalOf, uncheckedIn } from "./report.ts";
import type { TestResult, Verdicts } from "./result.ts";

function pageFinding(cause: Cause): PageFinding {
  const { key, verdict, name, detail, consequence, facts, repeat, history, output } = cause;
  return {
    verdict,
    name,
    detail,
    gist: consequence ?? detail,
    facts: { ...adviceOf(cause), ...facts, Also: followersOf(cause) },
    command: repeat,
    timeline: key,
    history,
    output,
  };
}

function pageOf({ settings }: Project, result: Verdicts, headline: string): ReportPage {
  const { ok, interrupted, error, learned, explore } = result;
  const { causes, groups, notApplicable, notTried, skipped } = digestOf(result);
  const untried = [...notTried, ...skipped.map((id) => ({ id, how: SKIPPED_AS_ASKED }))];
  const { app, simulator, projectFolder } = settings;
  return {
    verdict: interrupted || error ? "error" : ok ? "pass" : "fail",
    headline: plain(headline),
    subject: { application: basename(projectFolder), command: app.start, gateway: simulator.gateway.title },
    stopped: error?.message ?? explore?.stopped,
    findings: causes.map(pageFinding),
    notTried: [...notTriedLines(untried).map((line) => plain(line)), ...uncheckedIn(result), ...callNotes(result)],
    learned,
    groups: [
      ...groups.map(({ name, summary, passes }) => ({ verdict: "pass" as const, name, detail: summary, rows: passes })),
      { verdict: "n/a" as const, name: "what means nothing here", detail: "", rows: notApplicable },
    ].filter(({ rows }) => rows.length > 0),
  };
}

export const testPage = (project: Project, result: TestResult) =>
  pageOf(project, result, totalOf(result, digestOf(result)));

export const explorePage = (project: Project, explore: ExploreResult) =>
  pageOf(project, { ...explore, audit: null, scenarios: null, explore }, searchTotal(explore));
