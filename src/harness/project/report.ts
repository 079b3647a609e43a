import chalk from "chalk";
import { formatSpan } from "../../shared/time.ts";
import { auditSuites, checkLines, findingBlocks } from "../audit/reports.ts";
import { coverageLine, failureLines, searchSuite } from "../explore/reports.ts";
import { callNotes } from "../report/calls.ts";
import { MARKS } from "../report/marks.ts";
import { learnedLines, notTriedLines, notTriedSuites } from "../report/not-tried.ts";
import { type JunitSuite, unfinishedSuite } from "../report/suites.ts";
import { junitSuites, scenarioLines } from "../scenario/reports.ts";
import type { ScenarioResult } from "../scenario/result.ts";
import type { TestResult } from "./result.ts";

export function totalOf({
  ok,
  audit,
  scenarios,
  explore,
  not_tried,
  interrupted,
  duration_ms,
  error,
}: TestResult): string {
  const sum = (verdict: "pass" | "fail" | "skip") =>
    (audit?.counts[verdict] ?? 0) + (scenarios?.scenarios.filter((each) => each.verdict === verdict).length ?? 0);
  const parts = [
    [sum("fail") + (explore?.failures.length ?? 0), "failed"],
    [scenarios?.scenarios.filter(({ verdict }) => verdict === "error").length ?? 0, "couldn't run"],
    [audit?.counts.warn ?? 0, "warned"],
    [sum("skip"), "skipped"],
    [not_tried.length, "not tried"],
  ] as const;
  const counts = [
    `${sum("pass") + Number(explore?.ok ?? 0)} passed`,
    ...parts.filter(([count]) => count > 0).map(([count, word]) => `${count} ${word}`),
  ];
  const word = interrupted
    ? chalk.red("Interrupted")
    : error
      ? chalk.red("Stopped")
      : ok
        ? chalk.green("Passed")
        : chalk.red("Failed");
  const byStrict =
    !ok && !interrupted && !error && parts[0][0] + parts[1][0] === 0
      ? " --strict fails on warnings, and on what wasn't checked."
      : "";
  return `${word} in ${formatSpan(duration_ms)}: ${counts.join(", ")}.${byStrict}`;
}

export function testLines(result: TestResult): string[] {
  const { audit, scenarios, explore, not_tried } = result;
  const unchecked = new Set([...(audit?.unchecked ?? []), ...(scenarios?.unchecked ?? [])]);
  const isFlagged = ({ verdict }: ScenarioResult) => verdict === "fail" || verdict === "error";
  const [flagged, others] = [true, false].map(
    (wanted) => scenarios?.scenarios.filter((each) => isFlagged(each) === wanted) ?? [],
  );
  const section = (title: string, lines: string[] = []) => (lines.length > 0 ? [chalk.bold(title), ...lines, ""] : []);
  return [
    ...(audit ? findingBlocks(audit) : []),
    ...(flagged ?? []).flatMap((scenario) => [...scenarioLines(scenario), ""]),
    ...(explore ? failureLines(explore) : []),
    ...learnedLines(result),
    ...section("Audit", audit ? checkLines(audit) : []),
    ...section("Scenarios", others?.flatMap(scenarioLines)),
    ...section(
      "Search",
      explore
        ? [
            `${explore.ok ? MARKS.pass : explore.failures.length > 0 ? MARKS.fail : MARKS.error} ${coverageLine(explore)}`,
          ]
        : [],
    ),
    ...(result.error ? [result.error.message, ""] : []),
    totalOf(result),
    ...notTriedLines(not_tried),
    ...[...unchecked, ...callNotes(result).filter((note) => !result.error?.message.includes(note))].map((line) =>
      chalk.yellow(line),
    ),
  ];
}

export function testSuites({ audit, scenarios, explore, not_tried, error }: TestResult, strict: boolean): JunitSuite[] {
  return [
    ...(audit ? auditSuites(audit, strict) : []),
    ...(scenarios ? junitSuites(scenarios, strict) : []),
    ...(explore ? [searchSuite(explore)] : []),
    ...notTriedSuites(not_tried, strict),
    ...(error ? [unfinishedSuite(error.message)] : []),
  ];
}
