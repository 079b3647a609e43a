import chalk from "chalk";
import { counted, excerpt } from "../../shared/text.ts";
import { MARKS, notApplicable } from "../report/marks.ts";
import { JUNIT_VERDICTS, type JunitSuite, uncheckedSuites } from "../report/suites.ts";
import type { AuditResult, CheckReport, Finding } from "./check.ts";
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

export function auditLines({ ok, counts, checks, unchecked }: AuditResult): string[] {
  const width = Math.max(...checks.map(({ id }) => id.length));
  const byStrict = !ok && counts.fail === 0 ? " --strict fails on warnings, and on what wasn't checked." : "";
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
    "",
    `${counted(checks.length, "check")}: ${counts.pass} passed, ${counts.fail} failed, ${counts.warn} warned, ${counts.skip} skipped${notApplicable(counts)}.${byStrict}`,
    ...unchecked.map((line) => chalk.yellow(line)),
  ];
}

export function auditSuites({ ok, checks, unchecked }: AuditResult, strict: boolean): JunitSuite[] {
  const suite: JunitSuite = {
    name: "hookladder audit",
    cases: checks.map((check) => ({
      name: check.id,
      verdict: strict && failsStrictly(check) ? "fail" : JUNIT_VERDICTS[check.verdict],
      message: check.detail,
      detail: [`${check.verdict}: ${check.detail}`, ...explanation(check)].join("\n"),
    })),
  };
  return [suite, ...uncheckedSuites(unchecked, strict && !ok)];
}
