import chalk from "chalk";
import { formatSpan } from "../../shared/time.ts";
import { auditSuites } from "../audit/reports.ts";
import { searchSuite } from "../explore/reports.ts";
import { callNotes } from "../report/calls.ts";
import { causeLines } from "../report/findings.ts";
import { MARKS } from "../report/marks.ts";
import { learnedLines, notTriedLines, notTriedSuites } from "../report/not-tried.ts";
import { type JunitSuite, unfinishedSuite } from "../report/suites.ts";
import { junitSuites } from "../scenario/reports.ts";
import { type Digest, digestOf } from "./digest.ts";
import type { TestResult, Verdicts } from "./result.ts";

/** What follows from a finding is counted with it, once. */
export function totalOf({ ok, interrupted, duration_ms, error }: TestResult, digest: Digest): string {
  const having = (wanted: string) => digest.causes.filter(({ verdict }) => verdict === wanted).length;
  const parts = [
    [having("fail"), "failed"],
    [having("error"), "couldn't run"],
    [having("warn"), "warned"],
    [digest.skipped.length, "skipped"],
    [digest.notTried.length, "not tried"],
  ] as const;
  const counts = [
    `${digest.groups.flatMap(({ passes }) => passes).length} passed`,
    ...parts.filter(([count]) => count > 0).map(([count, word]) => `${count} ${word}`),
  ];
  const hasEnded = !interrupted && !error;
  const word = ok ? chalk.green("Passed") : chalk.red(hasEnded ? "Failed" : interrupted ? "Interrupted" : "Stopped");
  const isByStrict = !ok && hasEnded && having("fail") + having("error") === 0;
  return `${word} in ${formatSpan(duration_ms)}: ${counts.join(", ")}.${isByStrict ? " --strict fails on warnings, and on what wasn't checked." : ""}`;
}

export const uncheckedIn = ({ audit, scenarios }: Verdicts) => [
  ...new Set([...(audit?.unchecked ?? []), ...(scenarios?.unchecked ?? [])]),
];

function passLines({ groups, notApplicable, skipped }: Digest, isVerbose: boolean): string[] {
  const named = (mark: string, names: string[]) => (names.length > 0 ? [`${mark} ${names.join(", ")}`] : []);
  const rows = isVerbose
    ? [...groups.flatMap(({ passes }) => passes), ...notApplicable]
    : groups.map(({ name, summary }) => ({ verdict: "pass" as const, name, detail: summary }));
  const width = Math.max(...rows.map(({ name, detail }) => (detail ? name.length : 0)));
  const lines = [
    ...rows.map(({ verdict, name, detail }) =>
      `${MARKS[verdict]} ${name.padEnd(width)}  ${chalk.dim(detail)}`.trimEnd(),
    ),
    ...named(MARKS["n/a"], isVerbose ? [] : notApplicable.map(({ name }) => name)),
    ...named(MARKS.skip, skipped),
  ];
  return lines.length > 0 ? [...lines, ""] : [];
}

export function testLines(result: TestResult, isVerbose: boolean): string[] {
  const digest = digestOf(result);
  const notes = callNotes(result).filter((note) => !result.error?.message.includes(note));
  const endings = [result.explore?.stopped, result.error?.message].flatMap((text) => (text ? [text, ""] : []));
  return [
    ...causeLines(digest.causes, isVerbose),
    ...learnedLines(result),
    ...passLines(digest, isVerbose),
    ...endings,
    totalOf(result, digest),
    ...notTriedLines(digest.notTried),
    ...[...uncheckedIn(result), ...notes].map((line) => chalk.yellow(line)),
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
