import { relative } from "node:path";
import chalk from "chalk";
import { counted, printable } from "../../shared/text.ts";
import { formatSpan } from "../../shared/time.ts";
import { callNotes } from "../report/calls.ts";
import { MARKS, outputLines } from "../report/marks.ts";
import { learnedLines, notTriedLines, notTriedSuites } from "../report/not-tried.ts";
import { type JunitCase, type JunitSuite, unfinishedSuite } from "../report/suites.ts";
import { noCoverage } from "./coverage.ts";
import type { ExploreFailure, ExploreResult } from "./result.ts";

export function howOften({ reproduced, repeats, steps, minimal }: ExploreFailure): string {
  const size = `${minimal ? "Shrunk to" : "Not fully shrunk, at"} ${counted(steps, "step")}.`;
  if (repeats === 0) return `${size} It was seen once, and not repeated.`;
  return `${size} It showed again in ${reproduced} of ${counted(repeats, "repeat")}.`;
}

const detailOf = (failure: ExploreFailure) => [
  ...failure.detail.map((line) => printable(line, 2000)),
  ...outputLines(failure.output ?? []),
  howOften(failure),
  `Replay: ${failure.replay}`,
];

export const failureLines = ({ failures }: ExploreResult): string[] =>
  failures.flatMap((failure) => [
    `${MARKS.fail} ${failure.summary}`,
    ...detailOf(failure).map((line) => `      ${line}`),
    "",
  ]);

export function coverageLine({ seed, covered }: ExploreResult): string {
  const hasNoOrders = covered.subscribers !== undefined && covered.schedules === 0;
  const counts = Object.entries(covered)
    .filter(([key]) => !(hasNoOrders && key in noCoverage()))
    .map(([key, count]) => counted(count, key.replace("_", " ").slice(0, -1)));
  return `Seed ${seed}: ${counts.join(", ")}.`;
}

export function searchTotal({ failures, interrupted, error, duration_ms }: ExploreResult): string {
  const found =
    failures.length > 0 ? chalk.red(`Found ${counted(failures.length, "kind")} of failure`) : "Found no failure";
  const ending = interrupted ? chalk.red("Interrupted. ") : error ? chalk.red("Stopped. ") : "";
  return `${ending}${found} in ${formatSpan(duration_ms)}.`;
}

export function exploreLines(result: ExploreResult): string[] {
  const { error, stopped, not_tried } = result;
  return [
    ...failureLines(result),
    ...learnedLines(result),
    ...[error?.message, stopped].flatMap((text) => (text ? [text, ""] : [])),
    searchTotal(result),
    coverageLine(result),
    ...notTriedLines(not_tried),
    ...callNotes(result).map((line) => chalk.yellow(line)),
  ];
}

export function searchSuite(result: ExploreResult): JunitSuite {
  const { ok, failures, duration_ms } = result;
  const cases = failures.map((failure): JunitCase => {
    const { kind, summary: message, file } = failure;
    return {
      name: kind,
      verdict: "fail",
      message,
      file: relative("", file),
      detail: [message, ...detailOf(failure), coverageLine(result)].join("\n"),
    };
  });
  const passed: JunitCase = {
    name: "finds no failure",
    verdict: "pass",
    seconds: duration_ms / 1000,
    message: coverageLine(result),
  };
  return { name: "Search", cases: ok ? [passed] : cases };
}

export const exploreSuites = (result: ExploreResult): JunitSuite[] => [
  searchSuite(result),
  ...notTriedSuites(result.not_tried, false),
  ...(result.error ? [unfinishedSuite(result.error.message)] : []),
];
