import chalk from "chalk";
import { counted, excerpt } from "../../shared/text.ts";
import { callNotes } from "../report/calls.ts";
import { MARKS, notApplicable, outputLines } from "../report/marks.ts";
import { notTriedLines } from "../report/not-tried.ts";
import { JUNIT_VERDICTS, type JunitSuite, uncheckedSuites } from "../report/suites.ts";
import type { CheckReport, Finding, Verdict } from "../verdict/record.ts";
import type { AuditResult } from "./result.ts";
import { failsStrictly } from "./run.ts";

/** --json has all of them. */
const SHOWN_FINDINGS = 3;

function findingLines({ sent, request: { headers, body }, answer, logged }: Finding, index: number): string[] {
  const ownHeaders = Object.entries(headers).filter(([name]) => !/^(?:content-type|user-agent)$/i.test(name));
  const signatures = ownHeaders.map(([name, value]) => `${name}: ${value}`);
  // The first shows the request whole; --json has all of them.
  const request = index === 0 ? [...signatures, excerpt(body, 600)].map((line) => `        ${line}`) : [];
  return [
    `Sent    ${sent}`,
    ...request,
    `Got     ${answer}`,
    ...logged.map((line, at) => `${at === 0 ? "Logged  " : "        "}${line}`),
  ];
}

function explanation({ findings = [], consequence, weight, fix, repeat, detail, output = [] }: CheckReport): string[] {
  if (consequence === undefined) return [];
  const advice = fix && !detail.includes(fix) ? [`Fix     ${fix}`] : [];
  return [
    ...findings.slice(0, SHOWN_FINDINGS).flatMap(findingLines),
    ...outputLines(output),
    `Cost    ${consequence}`,
    ...(weight ? [`Weight  ${weight}`] : []),
    ...advice,
    `Repeat  ${repeat}`,
  ];
}

/** Failures and then warnings, each cause once, with the checks that follow from it. */
export function findingBlocks({ checks }: AuditResult): string[] {
  const flagged = ["fail", "warn"].flatMap((wanted) => checks.filter(({ verdict }) => verdict === wanted));
  const rootOf = (check: CheckReport): CheckReport => {
    const cause = flagged.find(({ id }) => id === check.follows_from);
    return cause ? rootOf(cause) : check;
  };
  return flagged
    .filter((check) => rootOf(check) === check)
    .flatMap((check) => {
      const followers = flagged.filter((other) => other !== check && rootOf(other) === check).map(({ id }) => id);
      const also = followers.length > 0 ? [`Also    ${followers.join(", ")}: probably for the same reason`] : [];
      return [
        `${MARKS[check.verdict]} ${chalk.bold(check.id)}  ${check.detail.replaceAll("\n", "\n  ")}`,
        ...[...explanation(check), ...also].map((line) => `  ${line}`),
        "",
      ];
    });
}

/** The checks without a finding. Those that were skipped for one reason share a line. */
export function checkLines({ checks }: AuditResult): string[] {
  const width = Math.max(...checks.map(({ id }) => id.length));
  const having = (wanted: Verdict) => checks.filter(({ verdict }) => verdict === wanted);
  const reasons = [...new Set(having("skip").map(({ detail }) => detail))];
  const skippedFor = (reason: string) =>
    having("skip")
      .filter(({ detail }) => detail === reason)
      .map(({ id }) => id)
      .join(", ");
  return [
    ...reasons.map((reason) => `${MARKS.skip} ${skippedFor(reason).padEnd(width)}  ${reason}`),
    ...[...having("pass"), ...having("n/a")].map(
      ({ id, verdict, detail }) => `${MARKS[verdict]} ${id.padEnd(width)}  ${chalk.dim(detail)}`,
    ),
  ];
}

export function auditLines(result: AuditResult): string[] {
  const { ok, counts, checks, unchecked, not_tried, interrupted } = result;
  const byStrict = interrupted
    ? " The run was interrupted."
    : !ok && counts.fail === 0
      ? " --strict fails on warnings, and on what wasn't checked."
      : "";
  return [
    ...findingBlocks(result),
    ...checkLines(result),
    "",
    `${counted(checks.length, "check")}: ${counts.pass} passed, ${counts.fail} failed, ${counts.warn} warned, ${counts.skip} skipped${notApplicable(counts)}.${byStrict}`,
    ...notTriedLines(not_tried),
    ...[...unchecked, ...callNotes(result)].map((line) => chalk.yellow(line)),
  ];
}

export function auditSuites({ ok, checks, unchecked }: AuditResult, strict: boolean): JunitSuite[] {
  const suite: JunitSuite = {
    name: "hookladder audit",
    cases: checks.map((check) => ({
      name: check.id,
      seconds: (check.duration_ms ?? 0) / 1000,
      verdict: strict && failsStrictly(check) ? "fail" : JUNIT_VERDICTS[check.verdict],
      message: check.verdict === "warn" ? `Warning: ${check.detail}` : check.detail,
      detail: [`${check.verdict}: ${check.detail}`, ...explanation(check)].join("\n"),
    })),
  };
  return [suite, ...uncheckedSuites(unchecked, strict && !ok)];
}
