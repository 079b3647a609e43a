// What a check, a scenario or a search has found, in the one form that people read.

import chalk from "chalk";
import type { HistoryLine } from "../../control/report.ts";
import { byCost, type Harm } from "../verdict/harm.ts";
import { MARKS, outputLines } from "./marks.ts";

export interface Finding {
  /** `audit:ID`, `scenario:INDEX` or `search:KIND`, as in the journal. */
  key: string;
  /** A skip is one only because it can't be told apart from its cause. */
  verdict: "fail" | "warn" | "error" | "skip";
  name: string;
  detail: string;
  harm?: Harm;
  /** What a page shows as a timeline or a history. */
  evidence: string[];
  /** What a page has to say in words too. */
  facts?: Record<string, string | undefined>;
  history?: HistoryLine[];
  output?: string[];
  consequence?: string;
  weight?: string;
  fix?: string;
  repeat?: string;
  /** The id of the check that probably causes it. */
  follows_from?: string;
}

export interface Cause extends Finding {
  followers: Finding[];
}

const SEVERITIES = ["fail", "error", "warn"];
const GENUINE = "audit:genuine";

/** The costliest first. Nothing else can be trusted while the genuine event fails. */
export function byCause(findings: Finding[]): Cause[] {
  const rootOf = (finding: Finding): Finding => {
    const cause = findings.find(({ key, verdict }) => key === `audit:${finding.follows_from}` && verdict !== "skip");
    return cause ? rootOf(cause) : finding;
  };
  return findings
    .filter((finding) => rootOf(finding) === finding && finding.verdict !== "skip")
    .map((root) => ({ ...root, followers: findings.filter((each) => each !== root && rootOf(each) === root) }))
    .sort(
      (a, b) =>
        SEVERITIES.indexOf(a.verdict) - SEVERITIES.indexOf(b.verdict) ||
        Number(b.key === GENUINE) - Number(a.key === GENUINE) ||
        byCost(a.harm, b.harm),
    );
}

export const labelled = (label: string, text: string | undefined) =>
  text ? text.split("\n").map((line, index) => (index === 0 ? label : "").padEnd(8) + line) : [];

/** The advice is left out where the finding has given it already. */
export const adviceOf = ({ consequence, weight, fix, detail }: Finding) => ({
  Cost: consequence,
  Weight: weight,
  Fix: fix && detail.includes(fix) ? undefined : fix,
});

export const explanation = (finding: Finding): string[] => [
  ...finding.evidence,
  ...outputLines(finding.output ?? []),
  ...Object.entries({ ...finding.facts, ...adviceOf(finding), Repeat: finding.repeat }).flatMap(([label, text]) =>
    labelled(label, text),
  ),
];

/** How a finding is named among others. */
export const titleOf = ({ key, name }: Finding) => (key.startsWith("scenario:") ? `the scenario "${name}"` : name);

export const followersOf = ({ followers }: Cause) =>
  followers.length > 0 ? `${followers.map(titleOf).join(", ")}: probably for the same reason` : undefined;

export const findingLines = (finding: Finding, more: string[] = []): string[] => [
  `${MARKS[finding.verdict]} ${chalk.bold(finding.name)}  ${finding.detail.replaceAll("\n", "\n  ")}`,
  ...[...explanation(finding), ...more].map((line) => `  ${line}`),
];

export const causeLines = (causes: Cause[], showsFollowers = false): string[] =>
  causes.flatMap((cause) => [
    ...findingLines(cause, labelled("Also", followersOf(cause))),
    ...(showsFollowers ? cause.followers : []).flatMap((each) => findingLines(each).map((line) => `    ${line}`)),
    "",
  ]);
