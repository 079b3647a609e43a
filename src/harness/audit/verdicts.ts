// A report for each check, also for one that never ran.

import { hasProbe } from "../app/settings.ts";
import type { NotTried } from "../report/calls.ts";
import { findingOf, judgeCheck, violationsIn, worstOf } from "../verdict/check.ts";
import type { CheckReport, Exchange, Severity } from "../verdict/record.ts";
import type { Check } from "./check.ts";
import type { CheckRun } from "./check-run.ts";
import { genuine } from "./checks/accepting.ts";
import { checksFor } from "./checks/all.ts";
import { retriesOf } from "./checks/fairness.ts";
import { observedIn } from "./counting.ts";
import { lacking, notTried } from "./needs.ts";
import type { CheckRunner } from "./runner.ts";
import type { Session } from "./session.ts";

/** The genuine check says what its diagnosis found. */
function withDiagnosis(report: CheckReport, exchange: Exchange, cause: string, command: string): CheckReport {
  return {
    id: report.id,
    verdict: "fail",
    detail: report.verdict === "fail" ? `${report.detail} ${cause}` : cause,
    findings: [findingOf(exchange)],
    consequence: "No payment reaches your application.",
    fix: cause,
    repeat: `${command} --only ${report.id}`,
  };
}

/** For the genuine event, and for each chosen check that isn't left untried. */
export function verdictsOf({ context, gateway, command }: Session, runner: CheckRunner, ids: string[]) {
  const { runs, halted, uncounted, genuineCause } = runner;
  const observed = observedIn(context);
  const flagged = new Map<string, Severity>();
  for (const [id, run] of runs) {
    const violations = violationsIn(run, observed);
    if (violations.length > 0) flagged.set(id, worstOf(violations));
  }

  function reportOn(check: Check, run: CheckRun): CheckReport {
    const report = judgeCheck(check, run, { observed, flagged, uncounted, command, isHalted: halted !== undefined });
    const [first] = run.exchanges;
    const refusal = violationsIn(run, observed).find(({ exchange }) => exchange && !exchange.answer.acknowledged);
    report.consequence &&= report.consequence.replace(
      retriesOf(gateway),
      retriesOf(gateway, refusal?.exchange?.answer.status),
    );
    if (check === genuine && genuineCause && first) return withDiagnosis(report, first, genuineCause, command);
    return run.fatal ? { ...report, output: context.app?.lastLines() } : report;
  }

  const reports: CheckReport[] = [];
  const not_tried: NotTried[] = [];
  for (const check of checksFor(gateway).filter((each) => each === genuine || ids.includes(each.id))) {
    const [{ id }, notApplicable] = [check, check.notApplicable || check.whyNot?.(context)];
    const run = runs.get(id);
    // A probe that was given and has learned nothing is no want of one.
    const lacked = lacking(check, context).filter((need) => need !== "probe" || !hasProbe(context.settings));
    const unmet = notApplicable ? [] : (run?.unmet ?? lacked);
    const untried = notTried(id, unmet, context.settings);
    if (unmet.length > 0) not_tried.push(untried);
    if (check.notApplicable && gateway !== context.gateway && gateway.name === context.gateway.name)
      reports.push({ id, verdict: "skip", detail: "It can't be tried until genuine is fixed." });
    else if (notApplicable) reports.push({ id, verdict: "n/a", detail: notApplicable });
    else if (run) reports.push({ ...reportOn(check, run), duration_ms: run.durationMs });
    else if (unmet.length === 0) reports.push({ id, verdict: "skip", detail: halted ?? uncounted ?? "" });
    else if (!check.isOptional) reports.push({ id, verdict: "skip", detail: untried.how });
  }
  return { reports, not_tried };
}
