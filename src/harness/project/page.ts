// The results of `test` and `explore`, as an HTML report tells them.

import { stripVTControlCharacters as plain } from "node:util";
import type { PageFinding, PageRow, ReportPage } from "../../control/report.ts";
import type { AuditResult } from "../audit/result.ts";
import { coverageLine, howOften, searchTotal } from "../explore/reports.ts";
import type { ExploreResult } from "../explore/result.ts";
import { callNotes } from "../report/calls.ts";
import { notTriedLines } from "../report/not-tried.ts";
import type { RunResult, ScenarioResult } from "../scenario/result.ts";
import { totalOf } from "./report.ts";
import type { TestResult } from "./result.ts";

const auditFindings = ({ checks }: AuditResult): PageFinding[] =>
  checks
    .filter(({ verdict }) => verdict === "fail" || verdict === "warn")
    .map(({ id, verdict, detail, consequence, weight, fix, repeat, history, output }) => ({
      history,
      verdict,
      name: id,
      detail,
      facts: { Cost: consequence, Weight: weight, Fix: fix && detail.includes(fix) ? undefined : fix },
      command: repeat,
      timeline: `audit:${id}`,
      output,
    }));

const remarksOn = ({ checks }: ScenarioResult) =>
  checks
    .filter(({ verdict }) => verdict !== "pass")
    .map(({ line, title, verdict, message }) => (verdict === "n/a" ? message : `Line ${line}, ${title}. ${message}`))
    .join("\n");

const scenarioRow = (scenario: ScenarioResult): PageRow => ({
  verdict: scenario.verdict,
  name: scenario.name,
  detail: remarksOn(scenario),
});

const scenarioFindings = ({ scenarios }: RunResult): PageFinding[] =>
  scenarios
    .map((scenario, index) => ({
      ...scenarioRow(scenario),
      facts: { File: scenario.file },
      timeline: `scenario:${index}`,
      output: scenario.checks.find(({ output }) => output)?.output,
    }))
    .filter(({ verdict }) => verdict === "fail" || verdict === "error");

const searchFindings = ({ failures }: ExploreResult): PageFinding[] =>
  failures.map((failure) => ({
    verdict: "fail",
    name: `search: ${failure.kind}`,
    detail: failure.summary,
    facts: { Schedule: howOften(failure), Detail: failure.detail.join("\n") || undefined },
    command: failure.replay,
    history: failure.history,
    timeline: `search:${failure.kind}`,
    output: failure.output,
  }));

function searchRow(result: ExploreResult): PageRow {
  const { ok, failures, stopped = "" } = result;
  const verdict = ok ? "pass" : failures.length > 0 ? "fail" : "error";
  return { verdict, name: "explore", detail: `${coverageLine(result)} ${stopped}`.trim() };
}

function pageOf(result: Omit<TestResult, `${string}_ms`>, headline: string): ReportPage {
  const { ok, audit, scenarios, explore, not_tried, interrupted, error } = result;
  const findings = [
    ...(audit ? auditFindings(audit) : []),
    ...(scenarios ? scenarioFindings(scenarios) : []),
    ...(explore ? searchFindings(explore) : []),
  ];
  const unchecked = new Set([...(audit?.unchecked ?? []), ...(scenarios?.unchecked ?? [])]);
  return {
    verdict: interrupted || error ? "error" : ok ? "pass" : "fail",
    headline: plain(headline),
    stopped: error?.message,
    findings: findings.toSorted((a, b) => Number(a.verdict === "warn") - Number(b.verdict === "warn")),
    notTried: [...notTriedLines(not_tried).map((line) => plain(line)), ...unchecked, ...callNotes(result)],
    learned: result.learned,
    sections: [
      { name: "Audit", rows: audit?.checks.map(({ id, verdict, detail }) => ({ verdict, name: id, detail })) ?? [] },
      { name: "Scenarios", rows: scenarios?.scenarios.map(scenarioRow) ?? [] },
      { name: "Search", rows: explore ? [searchRow(explore)] : [] },
    ].filter(({ rows }) => rows.length > 0),
  };
}

export const testPage = (result: TestResult) => pageOf(result, totalOf(result));

export const explorePage = (explore: ExploreResult) =>
  pageOf({ ...explore, audit: null, scenarios: null, explore }, searchTotal(explore));
