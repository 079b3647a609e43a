import { isAbsolute, relative } from "node:path";
import chalk from "chalk";
import { counted, excerpt, printable } from "../../shared/text.ts";
import { unsimulatedAsNotTried } from "../report/calls.ts";
import { type Finding, labelled } from "../report/findings.ts";
import { MARKS, notApplicable, outputLines } from "../report/marks.ts";
import { notTriedLines } from "../report/not-tried.ts";
import { JUNIT_VERDICTS, type JunitSuite, uncheckedSuites } from "../report/suites.ts";
import type { CheckResult, RunResult, ScenarioResult } from "./result.ts";

function checkLines(
  file: string,
  { line, title, verdict, message = "", timeline = [], output = [] }: CheckResult,
): string[] {
  if (verdict === "pass") return [];
  if (verdict === "n/a") return [chalk.dim(`    ${message}`)];
  if (verdict === "skip") return [chalk.dim(`    skipped ${excerpt(title)} (line ${line}). ${message}`)];
  return [
    `    ${file}:${line}: ${excerpt(title)}`,
    ...message.split("\n").map((each) => `      ${chalk.red(printable(each, 2000))}`),
    ...[...timeline, ...outputLines(output)].map((each) => `      ${each}`),
  ];
}

export function scenarioLines({ name, file, verdict, checks, harm, consequence, fix }: ScenarioResult): string[] {
  const advice = harm === "unexpected" ? [] : [...labelled("Cost", consequence), ...labelled("Fix", fix)];
  return [
    `${MARKS[verdict]} ${excerpt(name, 300)}`,
    ...checks.flatMap((check) => checkLines(file, check)),
    ...advice.map((line) => `    ${line}`),
  ];
}

/** A CI server links a file from the project's root, and a shipped scenario's path is absolute. */
const fromHere = (path: string) => (isAbsolute(path) ? relative("", path) : path);

export const scenarioFindings = ({ scenarios }: RunResult): Finding[] =>
  scenarios.flatMap(({ name, file, verdict, checks, ...advice }, index) => {
    if (verdict !== "fail" && verdict !== "error") return [];
    const wrong = checks.filter((check) => check.verdict === "fail" || check.verdict === "error");
    const sentences = wrong.flatMap(({ message = "" }) => message.split("\n")).map((each) => printable(each, 2000));
    const played = wrong.map(({ title }) => /\(in (play .*)\)$/.exec(title)?.[1]).find(Boolean);
    return {
      ...advice,
      key: `scenario:${index}`,
      verdict,
      name: excerpt(name, 300),
      detail: [...new Set(sentences)].join("\n"),
      evidence: wrong.find(({ timeline }) => timeline)?.timeline ?? [],
      facts: {
        Where: [...new Set(wrong.map(({ line }) => `${fromHere(file)}:${line}`)), played].filter(Boolean).join(", "),
      },
      output: wrong.find(({ output }) => output)?.output,
    };
  });

export function summaryLines(result: RunResult, usedRealHandler: boolean): string[] {
  const { ok, counts, scenarios, unchecked, interrupted } = result;
  const errors = counts.error > 0 ? `, ${counts.error} couldn't run` : "";
  const byStrict =
    !ok && !interrupted && counts.fail + counts.error === 0 ? " --strict fails on what wasn't checked." : "";
  return [
    "",
    `${counted(scenarios.length, "scenario")}. Checks: ${counts.pass} passed, ${counts.fail} failed, ${counts.skip} skipped${notApplicable(counts)}${errors}.${byStrict}`,
    ...(usedRealHandler
      ? []
      : ["Every endpoint was the built-in receiver. To test your own handler, add --target NAME=URL."]),
    ...notTriedLines(unsimulatedAsNotTried(result)),
    ...unchecked.map((line) => chalk.yellow(line)),
  ];
}

export function junitSuites({ scenarios, unchecked }: RunResult, strict: boolean): JunitSuite[] {
  const skipVerdict = strict ? "fail" : "skip";
  const suites: JunitSuite[] = scenarios.map(({ name, file: path, checks }) => {
    const file = fromHere(path);
    return {
      name,
      cases: checks.map(({ line, title, verdict, message, timeline = [], output = [], duration_ms = 0 }) => ({
        name: title,
        seconds: duration_ms / 1000,
        file,
        line,
        message,
        verdict: verdict === "skip" ? skipVerdict : JUNIT_VERDICTS[verdict],
        detail: [`${file}:${line}`, message, ...timeline, ...outputLines(output)].join("\n"),
      })),
    };
  });
  return [...suites, ...uncheckedSuites(unchecked, strict)];
}
