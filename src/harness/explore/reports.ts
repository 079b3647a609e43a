import { relative } from "node:path";
import chalk from "chalk";
import { counted, printable } from "../../shared/text.ts";
import { formatSpan } from "../../shared/time.ts";
import type { Ended } from "../app/settings.ts";
import { callNotes } from "../report/calls.ts";
import { byCause, causeLines, explanation, type Finding } from "../report/findings.ts";
import { learnedLines, notTriedLines, notTriedSuites } from "../report/not-tried.ts";
import { type JunitCase, type JunitSuite, unfinishedSuite } from "../report/suites.ts";
import type { ExploreFailure, ExploreResult } from "./result.ts";

function howOften({ reproduced, repeats, steps, minimal }: ExploreFailure): string {
  const size = `${minimal ? "Shrunk to" : "Not fully shrunk, at"} ${counted(steps, "step")}.`;
  if (repeats === 0) return `${size} It was seen once, and not repeated.`;
  return `${size} It showed again in ${reproduced} of ${counted(repeats, "repeat")}.`;
}

export const SEARCH_NAME = "the search";

function findingFrom(failure: ExploreFailure): Finding {
  const { kind, summary, detail, replay, consequence, fix, follows_from, history, output } = failure;
  return {
    key: `search:${kind}`,
    verdict: "fail",
    name: SEARCH_NAME,
    harm: kind,
    detail: summary,
    evidence: [],
    facts: { Seen: detail.map((line) => printable(line, 2000)).join("\n"), Steps: howOften(failure) },
    consequence,
    fix,
    follows_from,
    history,
    output,
    repeat: replay,
  };
}

export const searchFindings = ({ failures }: ExploreResult): Finding[] => failures.map(findingFrom);

export function searchVerdicts(result: ExploreResult): Ended[] {
  return result.ok ? [{ name: SEARCH_NAME, verdict: "pass", detail: coverageLine(result) }] : searchFindings(result);
}

export function coverageLine({ seed, covered }: ExploreResult): string {
  const counts = Object.entries(covered)
    .filter(([, count]) => count > 0)
    .map(([key, count]) => counted(count, key.replace("_", " ").replace("api", "API").slice(0, -1)));
  return `Seed ${seed}: ${counts.join(", ") || "no schedule"}.`;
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
    ...causeLines(byCause(searchFindings(result))),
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
      detail: [message, ...explanation(findingFrom(failure)), coverageLine(result)].join("\n"),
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
