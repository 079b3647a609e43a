import chalk from "chalk";
import { counted, excerpt } from "../../shared/text.ts";
import { MARKS, notApplicable } from "../report/marks.ts";
import type { JunitCase } from "../report/suites.ts";
import { JUNIT_VERDICTS, type JunitSuite, uncheckedSuites } from "../report/suites.ts";
import type { AuditResult, CheckReport, Finding, NotTried } from "./check.ts";
import { failsStrictly } from "./run.ts";

function findingLines({ sent, request: { headers, body }, answer }: Finding, index: number): string[] {
  const ownHeaders = Object.entries(headers).filter(([name]) => !/^(?:content-type|user-agent)$/i.test(name));
  const signatures = ownHeaders.map(([name, value]) => `${name}: ${value}`);
  // The first shows the request whole; --json has all of them.
  const request = index === 0 ? [...signatures, excerpt(body, 600)].map((line) => `        ${line}`) : [];
  return [`Sent    ${sent}`, ...request, `Got     ${answer}`];
}

function explanation({ findings = [], consequence, fix, repeat }: CheckReport): string[] {
  return findings.length === 0
    ? []
    : [...findings.flatMap(findingLines), `Cost    ${consequence}`, `Fix     ${fix}`, `Repeat  ${repeat}`];
}

export function checkLines({ checks }: AuditResult): string[] {
  const width = Math.max(...checks.map(({ id }) => id.length));

  return [
    ...checks.map(
      ({ id, verdict, detail }) =>
        `${MARKS[verdict]} ${id.padEnd(width)}  ${verdict === "pass" || verdict === "n/a" ? chalk.dim(detail) : detail}`,
    ),
    ...checks.flatMap((check) =>
      check.findings
        ? ["", `${MARKS[check.verdict]} ${chalk.bold(check.id)}`, ...explanation(check).map((line) => `  ${line}`)]
        : [],
    ),
  ];
}

/** Those that need the same thing share a line. */
export function notTriedLines(notTried: NotTried[]): string[] {
  const ways = [...new Set(notTried.map(({ how }) => how))];
  const idsFor = (way: string) =>
    notTried
      .filter(({ how }) => how === way)
      .map(({ id }) => id)
      .join(", ");
  return ways.map((way) => chalk.yellow(`Not tried: ${idsFor(way)}. ${way}`));
}

export function notTriedSuites(notTried: NotTried[], fails: boolean): JunitSuite[] {
  const cases = notTried.map(
    ({ id, how }): JunitCase => ({ name: id, verdict: fails ? "fail" : "skip", message: how }),
  );
  return cases.length > 0 ? [{ name: "Not tried", cases }] : [];
}

export function auditLines(result: AuditResult): string[] {
  const { ok, counts, checks, unchecked, not_tried, interrupted } = result;
  const byStrict = interrupted
    ? " The run was interrupted."
    : !ok && counts.fail === 0
      ? " --strict fails on warnings, and on what wasn't checked."
      : "";
  return [
    ...checkLines(result),
    "",
    `${counted(checks.length, "check")}: ${counts.pass} passed, ${counts.fail} failed, ${counts.warn} warned, ${counts.skip} skipped${notApplicable(counts)}.${byStrict}`,
    ...notTriedLines(not_tried),
    ...unchecked.map((line) => chalk.yellow(line)),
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
