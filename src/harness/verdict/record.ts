// What a check did and saw. It is judged afterwards, from this alone.

import type { HistoryLine } from "../../control/report.ts";
import type { Harm } from "./harm.ts";
import type { History, Reading } from "./judge.ts";
import type { Reply } from "./reply.ts";

export type Severity = "fail" | "warn";

/** What an answer has to be. `forged` wants a 4xx; `no_error` wants a 2xx or a 4xx. */
export type Wanted = "accepted" | "forged" | "no_error" | "anything";

export type Need =
  | "new_order"
  | "probe"
  | "break"
  | "start"
  | "invariant"
  | "state"
  | "workers"
  | "storage"
  | "sessions"
  | "relay"
  | "busy timeout"
  | "fewer round trips";

export interface Exchange {
  label: string;
  wanted: Wanted;
  /** With its token masked. */
  request: { headers: Record<string, string>; body: string };
  answer: Reply;
  logged?(): string[];
  /** Another check whose failure would cause this one's. */
  explainedBy?: string;
  /** Whether the application called the gateway's API meanwhile. */
  askedGateway: boolean;
  /** It was made to trip the handler up, so the check's own advice is about an exception. */
  isMalformed?: boolean;
  markHarm?(what: string): void;
}

export interface OrderRecord {
  history: History;
  readings: Reading[];
  /** The last request about the order. */
  after: Exchange;
  /** Set once the application is known to have caught up, so that a low count means something. */
  isBelieved?: boolean;
  /** How long its effect was waited for in vain, in words. */
  waited?: string;
  /** Its state after it had expired or failed, which a payment has to take it out of. */
  endedState?: string;
  /** What it was before the last request, which must not have changed it. */
  since?: Reading;
  explainedBy?: string;
  /** A remark is for what nobody is known to be able to send. It leaves the check passed. */
  severity?: Severity | "remark";
  advice?: Pick<Violation, "consequence" | "fix">;
}

export interface Violation {
  verdict: Severity;
  harm?: Harm;
  /** Undefined when it is about no one request. */
  exchange: Exchange | undefined;
  what: string;
  /** Sentences that follow it. */
  evidence?: string;
  explainedBy?: string;
  /** In place of the check's own, which are about something else. */
  consequence?: string;
  fix?: string;
}

export interface CheckRecord {
  warnsOnly: boolean;
  exchanges: Exchange[];
  orders: OrderRecord[];
  /** Those that the check has found for itself. */
  violations: Violation[];
  /** What a part of it lacked. */
  unmet: Need[];
  /** Said before the usual words when it passes. */
  note?: string;
  /** Why it has turned out to mean nothing for this application. */
  whyNot?: string;
  /** Why it could show nothing. */
  skipped?: string;
  /** A rate limiter's refusal says nothing of the handler behind it. */
  wasLimited: boolean;
  /** Other checks that a repeat needs too, such as one whose result decided what this one sent. */
  goesWith?: string[];
  /** Set when the handler was lost during it. */
  fatal?: Violation;
}

export type Verdict = "pass" | "fail" | "warn" | "skip" | "n/a";

export interface Finding {
  /** In words. */
  sent: string;
  request: { headers: Record<string, string>; body: string };
  answer: string;
  /** What the application printed for it, with secrets masked. */
  logged: string[];
}

export interface CheckReport {
  id: string;
  verdict: Verdict;
  detail: string;
  /** What it is one of, for a summary. */
  group?: string;
  /** The costliest thing that went wrong. */
  harm?: Harm;
  duration_ms?: number;
  /** Set on a skip that `--strict` lets by in an audit: `--skip` named it, or it is listed as not tried. */
  waived?: true;
  /** These four come with a `fail` or a `warn`. */
  findings?: Finding[];
  consequence?: string;
  fix?: string;
  repeat?: string;
  /** Whether the gateway or a buyer can really cause it, which decides between `fail` and `warn`. */
  weight?: string;
  /** Of the subscriber that the finding is about. */
  history?: HistoryLine[];
  /** The check whose failure probably causes this one's. */
  follows_from?: string;
  /** The last lines that the application printed, when it died. */
  output?: string[];
}
