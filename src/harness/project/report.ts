import chalk from "chalk";
import { formatSpan } from "../../shared/time.ts";
import { auditSuites, checkLines, notTriedLines, notTriedSuites } from "../audit/reports.ts";
import type { JunitSuite } from "../report/suites.ts";
import { junitSuites, scenarioLines } from "../scenario/reports.ts";
import type { TestResult } from "./test.ts";

const heading = (text: string) => ["", chalk.bold(text)];

function totalOf({ ok, audit, scenarios, not_tried, interrupted, duration_ms }: TestResult): string {
  const sum = (verdict: "pass" | "fail" | "skip") =>
    (audit?.counts[verdict] ?? 0) + (scenarios?.scenarios.filter((each) => each.verdict === verdict).length ?? 0);
  const parts = [
    [sum("fail"), "failed"],
    [scenarios?.scenarios.filter(({ verdict }) => verdict === "error").length ?? 0, "couldn't run"],
    [audit?.counts.warn ?? 0, "warned"],
    [sum("skip"), "skipped"],
    [not_tried.length, "not tried"],
  ] as const;
  const counts = [
    `${sum("pass")} passed`,
    ...parts.filter(([count]) => count > 0).map(([count, word]) => `${count} ${word}`),
  ];
  const word = interrupted ? chalk.red("Interrupted") : ok ? chalk.green("Passed") : chalk.red("Failed");
  const byStrict =
    !ok && !interrupted && parts[0][0] + parts[1][0] === 0
      ? " --strict fails on warnings, and on what wasn't checked."
      : "";
  return `${word} in ${formatSpan(duration_ms)}: ${counts.join(", ")}.${byStrict}`;
}

export function testLines(result: TestResult): string[] {
  const { audit, scenarios, not_tried } = result;
  const unchecked = new Set([...(audit?.unchecked ?? []), ...(scenarios?.unchecked ?? [])]);
  return [
    ...(audit ? [...heading("Audit"), ...checkLines(audit)] : []),
    ...(scenarios ? [...heading("Scenarios"), ...scenarios.scenarios.flatMap(scenarioLines)] : []),
    "",
    totalOf(result),
    ...notTriedLines(not_tried),
    ...[...unchecked].map((line) => chalk.yellow(line)),
  ].slice(1);
}

export function testSuites({ audit, scenarios, not_tried }: TestResult, strict: boolean): JunitSuite[] {
  return [
    ...(audit ? auditSuites(audit, strict) : []),
    ...(scenarios ? junitSuites(scenarios, strict) : []),
    ...notTriedSuites(not_tried, strict),
  ];
}
