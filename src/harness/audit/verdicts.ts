// A report for each check, also for one that never ran.

import { hasProbe } from "../app/settings.ts";
import type { NotTried } from "../report/calls.ts";
import { type Flag, findingOf, flagOf, judgeCheck, violationsIn } from "../verdict/check.ts";
import type { CheckReport, Exchange } from "../verdict/record.ts";
import type { Check } from "./check.ts";
import type { CheckRun } from "./check-run.ts";
import { genuine } from "./checks/accepting.ts";
import { checksFor } from "./checks/all.ts";
import { retriesOf } from "./checks/fairness.ts";
import { observedIn } from "./counting.ts";
import { lacking, notTried, partsNotTried } from "./needs.ts";
import type { CheckRunner } from "./runner.ts";
import type { Session } from "./session.ts";

/** The genuine check says what its diagnosis found. */
function withDiagnosis(report: CheckReport, exchange: Exchange, cause: string, command: string): CheckReport {
  return {
    id: report.id,
    verdict: "fail",
    harm: "lost",
    detail: report.verdict === "fail" ? `${report.detail} ${cause}` : cause,
    findings: [findingOf(exchange)],
    consequence: "No payment reaches your application.",
    fix: cause,
    repeat: `${command} --only ${report.id}`,
  };
}

/** For the genuine event, and for each chosen check that isn't left untried. */
export function verdictsOf({ context, gateway, command, uncounted }: Session, runner: CheckRunner, ids: string[]) {
  const { runs, halted, genuineCause } = runner;
  const observed = observedIn(context);
  const flagged = new Map<string, Flag>();
  for (const [id, run] of runs) {
    const violations = violationsIn(run, observed);
    if (violations.length > 0) flagged.set(id, flagOf(violations));
  }

  function reportOn(check: Check, run: CheckRun): CheckReport {
    const report = judgeCheck(check, run, { observed, flagged, uncounted, command, isHalted: halted !== undefined });
    const [first] = run.exchanges;
    const refusal = violationsIn(run, observed).find(({ exchange }) => exchange && !exchange.answer.acknowledged);
    report.consequence &&= report.consequence.replace(
      retriesOf(gateway),
      retriesOf(gateway, refusal?.exchange?.answer.status),
    );
    if (check.id === genuine.id && genuineCause && first) return withDiagnosis(report, first, genuineCause, command);
    return run.fatal ? { ...report, output: context.app?.lastLines() } : report;
  }

  const reports: CheckReport[] = [];
  const not_tried: NotTried[] = [];
  for (const check of checksFor(gateway).filter((each) => each.id === genuine.id || ids.includes(each.id))) {
    const [{ id }, notApplicable] = [check, check.notApplicable || check.whyNot?.(context)];
    const run = runs.get(id);
    // A probe that was given and has learned nothing is no want of one.
    const lacked = lacking(check, context).filter((need) => need !== "probe" || !hasProbe(context.settings));
    const unmet = notApplicable ? [] : (run?.unmet ?? lacked);
    const untried = notTried(id, unmet, context.settings);
    const skip = (detail: string): CheckReport => ({ id, verdict: "skip", detail });
    let report: CheckReport | undefined;
    if (check.notApplicable && gateway !== context.gateway && gateway.name === context.gateway.name)
      report = skip("It can't be tried until genuine is fixed.");
    else if (notApplicable) report = { id, verdict: "n/a", detail: notApplicable };
    else if (run) report = { ...reportOn(check, run), duration_ms: run.durationMs };
    else if (unmet.length === 0) report = skip(halted ?? uncounted ?? "The run ended before it.");
    else if (!check.isOptional) report = skip(untried.how);
    if (report) reports.push({ ...report, group: check.group });
    const hasVerdict = report !== undefined && report.verdict !== "skip";
    not_tried.push(...(hasVerdict ? partsNotTried(id, unmet, context.settings) : unmet.length > 0 ? [untried] : []));
  }
  return { reports, not_tried };
}
