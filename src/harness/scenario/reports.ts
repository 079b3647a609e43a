import chalk from "chalk";
import { counted, excerpt } from "../../shared/text.ts";
import { MARKS, notApplicable } from "../report/marks.ts";
import { JUNIT_VERDICTS, type JunitSuite, uncheckedSuites } from "../report/suites.ts";
import type { CheckResult, RunResult, ScenarioResult } from "./result.ts";

function checkLines(file: string, { line, title, verdict, message = "", timeline = [] }: CheckResult): string[] {
  if (verdict === "pass") return [];
  if (verdict === "n/a") return [chalk.dim(`    ${message}`)];
  if (verdict === "skip") return [chalk.dim(`    skipped ${excerpt(title)} (line ${line}). ${message}`)];
  return [
    `    ${file}:${line}: ${excerpt(title)}`,
    `      ${chalk.red(excerpt(message, 2000))}`,
    ...timeline.map((each) => `      ${each}`),
  ];
}

export function scenarioLines({ name, file, verdict, checks }: ScenarioResult): string[] {
  return [`${MARKS[verdict]} ${excerpt(name, 300)}`, ...checks.flatMap((check) => checkLines(file, check))];
}

export function summaryLines({ ok, counts, scenarios, unchecked }: RunResult, usedRealHandler: boolean): string[] {
  const errors = counts.error > 0 ? `, ${counts.error} couldn't run` : "";
  const byStrict = !ok && counts.fail + counts.error === 0 ? " --strict fails on what wasn't checked." : "";
  return [
    "",
    `${counted(scenarios.length, "scenario")}. Checks: ${counts.pass} passed, ${counts.fail} failed, ${counts.skip} skipped${notApplicable(counts)}${errors}.${byStrict}`,
    ...(usedRealHandler
      ? []
      : ["Every endpoint was the built-in receiver. To test your own handler, add --target NAME=URL."]),
    ...unchecked.map((line) => chalk.yellow(line)),
  ];
}

export function junitSuites({ scenarios, unchecked }: RunResult, strict: boolean): JunitSuite[] {
  const skipVerdict = strict ? "fail" : "skip";
  const suites: JunitSuite[] = scenarios.map(({ name, file, duration_ms, checks }) => ({
    name,
    seconds: duration_ms / 1000,
    cases: checks.map(({ line, title, verdict, message, timeline = [] }) => ({
      name: `line ${line}: ${title}`,
      file,
      line,
      message,
      verdict: verdict === "skip" ? skipVerdict : JUNIT_VERDICTS[verdict],
      detail: [`${file}:${line}`, message, ...timeline].join("\n"),
    })),
  }));
  return [...suites, ...uncheckedSuites(unchecked, strict)];
}
