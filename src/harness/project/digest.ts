// A test's result as people read it. Each check is in one place: among the findings, the passes, or what wasn't tried.

import type { PageRow } from "../../control/report.ts";
import { counted, excerpt } from "../../shared/text.ts";
import { auditFindings } from "../audit/reports.ts";
import { coverageLine, SEARCH_NAME, searchFindings } from "../explore/reports.ts";
import type { ExploreResult } from "../explore/result.ts";
import { type NotTried, SKIPPED_AS_ASKED } from "../report/calls.ts";
import { byCause, type Cause } from "../report/findings.ts";
import { scenarioFindings } from "../scenario/reports.ts";
import type { Verdicts } from "./result.ts";

export interface Group {
  name: string;
  /** How many of it passed, in words. */
  summary: string;
  passes: PageRow[];
}

export interface Digest {
  causes: Cause[];
  groups: Group[];
  notApplicable: PageRow[];
  notTried: Pick<NotTried, "id" | "how">[];
  /** Those that `--skip` named. */
  skipped: string[];
}

type Row = PageRow & { group: string; follows_from?: string };

function searchRow(explore: ExploreResult, { audit }: Verdicts): Row {
  const isWaiting = explore.not_tried.some(({ needs }) => audit?.checks.some(({ id }) => id === needs));
  const leftOut = isWaiting ? " It left out what has failed above." : "";
  const verdict = explore.ok ? "pass" : explore.failures.length > 0 ? "fail" : "error";
  return { verdict, name: SEARCH_NAME, group: SEARCH_NAME, detail: coverageLine(explore) + leftOut };
}

function rowsOf(result: Verdicts): Row[] {
  const { audit, scenarios, explore } = result;
  return [
    ...(audit?.checks ?? []).map(({ id: name, group = "checks", ...check }) => ({ ...check, name, group })),
    ...(scenarios?.scenarios ?? []).map(({ name, verdict, checks }) => ({
      verdict,
      name: `the scenario "${excerpt(name, 300)}"`,
      group: "scenarios",
      detail: checks.find((check) => check.verdict === verdict)?.message ?? "",
    })),
    ...(explore ? [searchRow(explore, result)] : []),
  ];
}

function groupsOf(rows: Row[]): Group[] {
  return [...new Set(rows.map(({ group }) => group))].flatMap((name) => {
    const all = rows.filter(({ group, verdict }) => group === name && verdict !== "n/a");
    const passes = all.filter(({ verdict }) => verdict === "pass");
    const whole = counted(all.length, name === "scenarios" ? "scenario" : "check");
    const share = passes.length < all.length ? `${passes.length} of ${whole}` : whole;
    return passes[0] ? [{ name, summary: name === SEARCH_NAME ? passes[0].detail : share, passes }] : [];
  });
}

export function digestOf(result: Verdicts): Digest {
  const { audit, scenarios, explore, not_tried } = result;
  const causes = byCause([
    ...(audit ? auditFindings(audit) : []),
    ...(scenarios ? scenarioFindings(scenarios) : []),
    ...(explore ? searchFindings(explore) : []),
  ]);
  const rows = rowsOf(result);
  const folded = causes.flatMap(({ followers }) => followers.map(({ name }) => name));
  const skips = rows.filter(({ verdict, name }) => verdict === "skip" && !folded.includes(name));
  const skipped = skips.filter(({ detail }) => detail === SKIPPED_AS_ASKED).map(({ name }) => name);
  return {
    causes,
    groups: groupsOf(rows),
    notApplicable: rows.filter(({ verdict }) => verdict === "n/a"),
    notTried: [
      ...skips.flatMap(({ name: id, detail: how }) => (skipped.includes(id) ? [] : [{ id, how }])),
      ...not_tried.filter(({ id }) => !rows.some(({ name }) => name === id)),
    ],
    skipped,
  };
}
