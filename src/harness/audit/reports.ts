import chalk from "chalk";
import { counted, excerpt } from "../../shared/text.ts";
import { callNotes } from "../report/calls.ts";
import { byCause, causeLines, explanation, type Finding } from "../report/findings.ts";
import { MARKS, notApplicable } from "../report/marks.ts";
import { notTriedLines } from "../report/not-tried.ts";
import { JUNIT_VERDICTS, type JunitSuite, uncheckedSuites } from "../report/suites.ts";
import type { CheckReport, Finding as Request, Verdict } from "../verdict/record.ts";
import { type AuditResult, failsStrictly } from "./result.ts";

/** --json has all of them. */
const SHOWN_REQUESTS = 3;

function requestLines({ sent, request: { headers, body }, answer, logged }: Request, index: number): string[] {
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

const findingFrom = ({ id, verdict, findings = [], ...check }: CheckReport): Finding => ({
  ...check,
  key: `audit:${id}`,
  name: id,
  verdict: verdict === "fail" || verdict === "warn" ? verdict : "skip",
  evidence: findings.slice(0, SHOWN_REQUESTS).flatMap(requestLines),
});

export const auditFindings = ({ checks }: AuditResult): Finding[] =>
  checks
    .filter(({ verdict, follows_from }) => verdict === "fail" || verdict === "warn" || follows_from)
    .map(findingFrom);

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
    ...causeLines(byCause(auditFindings(result))),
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
      detail: [`${check.verdict}: ${check.detail}`, ...explanation(findingFrom(check))].join("\n"),
    })),
  };
  return [suite, ...uncheckedSuites(unchecked, strict && !ok)];
}
