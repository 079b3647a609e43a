// What an HTML report says. The harness fills it in, and the dashboard's components draw it.

import type { Attempt } from "./responses.ts";

export interface LoggedRequest {
  /** In words. */
  what: string;
  /** Its order's id, if it is about one. */
  order: string | undefined;
  attempt: Attempt;
  body: string;
}

export type Happening =
  | ({ kind: "request" } & LoggedRequest)
  | { kind: "effects"; order: string; reading: { effects: number; state?: string } }
  | { kind: "step" | "process" | "outage" | "failure" | "output"; text: string };

/** `at` is on the stopwatch. A request's is when it was sent. */
export type Moment = Happening & {
  at: number;
  endedAt?: number;
  /** What was wrong with it, if a finding rests on it. */
  harm?: string;
};

/** One check, or one play of a scenario. */
export interface Timeline {
  moments: Moment[];
  /** How many earlier moments were let go. */
  dropped: number;
  /** What its scenario calls its orders. */
  names: Map<string, string>;
}

/** One thing that happened to a subscriber. */
export interface HistoryLine {
  at: string;
  text: string;
  /** How its events were delivered, if not plainly. */
  delivery?: string;
  /** It tells of events that arrived late, so it has no day of its own. */
  isDelivery?: true;
  /** The last line: what the application says today. */
  isVerdict?: true;
}

export type PageVerdict = "pass" | "fail" | "warn" | "skip" | "n/a" | "error";

export interface PageRow {
  verdict: PageVerdict;
  name: string;
  detail: string;
}

export interface PageFinding extends PageRow {
  /** What it costs, for the list at the top. */
  gist: string;
  /** Labelled lines. One without a value is left out. */
  facts: Record<string, string | undefined>;
  /** A command that shows it again. */
  command?: string;
  history?: HistoryLine[];
  /** The key of its timeline in the journal. */
  timeline: string;
  /** The application's last lines. */
  output?: string[];
}

export interface ReportPage {
  verdict: "pass" | "fail" | "error";
  headline: string;
  subject?: { application: string; command?: string; gateway: string };
  /** Why it ended early. */
  stopped?: string;
  findings: PageFinding[];
  notTried: string[];
  learned?: string[];
  groups: (PageRow & { rows: PageRow[] })[];
}

export const unfinishedPage = (stopped: string): ReportPage => ({
  verdict: "error",
  headline: "The run didn't reach its end.",
  stopped,
  findings: [],
  notTried: [],
  groups: [],
});
