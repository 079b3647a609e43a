// From a check's record to its verdict.

import { isClientError } from "../../shared/status-codes.ts";
import { excerpt, times } from "../../shared/text.ts";
import { answered, judgeAnswer } from "./answers.ts";
import { evidenceFor, isPartial } from "./evidence.ts";
import { byCost, type Harm } from "./harm.ts";
import { type Discrepancy, judge, judgeRepeat, type KnownStates } from "./judge.ts";
import type { CheckRecord, CheckReport, Exchange, Finding, OrderRecord, Severity, Violation } from "./record.ts";
import { describeAnswer } from "./reply.ts";
import { seenIn } from "./seen.ts";

const RATE_LIMITED = "It answered 429, which shows only a rate limiter. Exempt the webhook's route from it.";

const REFUSED_TOO_LATE = {
  fix: "It refuses the forgery, but acts on it too. Verify before you store or queue anything, and return right after a refusal.",
};

/** One fault can fail dozens of cuts. */
const SHOWN_SENTENCES = 6;

/** What the probes have learned of the application. */
export interface Observed {
  states: KnownStates;
}

/** What holds for a whole audit. */
export interface AuditFacts {
  /** Undefined without a probe. */
  observed: Observed | undefined;
  /** The checks with a finding of their own, so that one fault isn't reported as several. */
  flagged: ReadonlyMap<string, Flag>;
  /** Why counts can't be used, if so, and whether that stopped the audit. */
  uncounted: string | undefined;
  isHalted: boolean;
  /** The words that repeat the audit, for `--only` to follow. */
  command: string;
}

export interface Flag {
  verdict: Severity;
  harm?: Harm;
}

export interface CheckTerms {
  id: string;
  group?: string;
  consequence: string;
  fix: string;
  /** Faults that fail this check too, and are the ones to fix first. */
  followsFrom?: string[];
  /** The gateway leaves it open, so what it finds is only a warning. */
  warnsOnly?: boolean;
  /** It cuts the application's work short, which may then be taken up again only much later. */
  disturbs?: boolean;
  /** Its status codes can fail it, but only counted effects can pass it. */
  passesOnEffects?: boolean;
  /** Whether the gateway or a buyer can really cause it, which decides between a failure and a warning. */
  weight?: string;
  /** It looks at what the other checks have left, so only a whole run repeats it. */
  followsAll?: boolean;
}

export function flagOf(violations: Violation[]): Flag {
  const verdict = violations.some((each) => each.verdict === "fail") ? "fail" : "warn";
  const [harm] = violations.flatMap((each) => (each.verdict === verdict && each.harm) || []).sort(byCost);
  return { verdict, harm };
}

export const harmOf = ({ kind }: Discrepancy): Harm => (kind === "undone" ? "lost" : kind);

export const findingOf = ({ label, request, answer, logged }: Exchange): Finding => ({
  sent: label,
  request,
  answer: describeAnswer(answer),
  logged: logged?.() ?? [],
});

function inWords(found: Discrepancy, { readings, since, waited }: OrderRecord): string {
  if (found.kind === "state") return `the order's state became "${excerpt(found.state)}"`;
  if (found.kind === "lost")
    return `the order was ${isPartial(readings) ? "only partly" : "never"} fulfilled${waited ? ` (${waited})` : ""}`;
  if (found.kind === "undone") return "the order lost its fulfilment";
  return `the order was fulfilled${since ? " again" : found.count > 1 ? ` ${times(found.count)}` : ""}`;
}

function discrepancyIn({ history, readings, since, endedState }: OrderRecord, { states }: Observed) {
  const [last, ended] = [readings.at(-1), new Set(endedState === undefined ? [] : [endedState])];
  if (since) return last && readings.length > 1 ? judgeRepeat(since, last, states) : undefined;
  return judge(history, readings, { ...states, ended });
}

export function violationsIn(record: CheckRecord, observed: Observed | undefined): Violation[] {
  const { fatal, wasLimited, exchanges, orders } = record;
  if (fatal) return [fatal];
  const violations: Violation[] = (wasLimited ? [] : exchanges).flatMap((exchange) => {
    const order = orders.find(({ after }) => after === exchange);
    const flaw = judgeAnswer(exchange, order, observed !== undefined);
    return flaw ? [{ ...flaw, exchange, explainedBy: exchange.explainedBy }] : [];
  });
  for (const order of orders) {
    const { readings, after, isBelieved, explainedBy, advice, severity = "fail" } = order;
    const found = observed && discrepancyIn(order, observed);
    if (!observed || !found || severity === "remark") continue;
    const wasRefused = violations.some(({ exchange, verdict }) => exchange === after && verdict === "fail");
    if ((found.kind === "lost" || found.kind === "undone") && (!isBelieved || wasLimited || wasRefused)) continue;
    const what = `${answered(after.answer)}, and ${inWords(found, order)}`;
    const evidence = evidenceFor(found, readings);
    violations.push({
      verdict: severity,
      harm: harmOf(found),
      exchange: after,
      what,
      evidence,
      explainedBy,
      ...advice,
      ...(order.history.includes("forged") && isClientError(after.answer.status) && REFUSED_TOO_LATE),
    });
  }
  const all = [...violations, ...record.violations];
  return record.warnsOnly ? all.map((violation) => ({ ...violation, verdict: "warn" })) : all;
}

const remarksOn = ({ orders }: CheckRecord, observed: Observed | undefined) =>
  orders.flatMap((order) =>
    observed && order.severity === "remark" && discrepancyIn(order, observed)
      ? [`It also acts on ${order.after.label}, which the gateway isn't known to send.`]
      : [],
  );

const firstOf = (sentences: (string | undefined)[]) =>
  sentences.length > SHOWN_SENTENCES + 1
    ? [...sentences.slice(0, SHOWN_SENTENCES), `And ${sentences.length - SHOWN_SENTENCES} more.`]
    : sentences;

/** Fulfilling too often loses no payment. */
const mayCause = (cause: Flag | undefined, harm: Harm | undefined) => !(cause?.harm === "doubled" && harm === "lost");

export function judgeCheck(check: CheckTerms, record: CheckRecord, facts: AuditFacts): CheckReport {
  const { id, consequence } = check;
  const { observed, flagged, uncounted, isHalted } = facts;
  const all = violationsIn(record, observed);
  // A warning never explains a failure away.
  const isExplained = ({ explainedBy = "", verdict, harm }: Violation) =>
    explainedBy !== id &&
    ["fail", verdict].includes(flagged.get(explainedBy)?.verdict ?? "") &&
    mayCause(flagged.get(explainedBy), harm);
  const own = all
    .filter((violation) => !isExplained(violation))
    .sort((a, b) => Number(a.verdict === "warn") - Number(b.verdict === "warn"));
  if (own.length > 0) {
    const flag = flagOf(own);
    const worst = own.filter(({ verdict }) => verdict === flag.verdict);
    for (const { exchange, what } of worst) exchange?.markHarm?.(what);
    const fix = (worst.every((each) => each.fix) && worst[0]?.fix) || check.fix;
    const root = check.followsFrom?.find(
      (other) => flagged.get(other)?.verdict === "fail" && mayCause(flagged.get(other), flag.harm),
    );
    // One order's rows are enough to show.
    const shown = own.find(({ evidence }) => evidence);
    const sentences = own.flatMap((each) => [
      each.exchange ? `Sent ${each.exchange.label}: ${each.what}.` : each.what,
      ...(each === shown ? [each.evidence?.trim()] : []),
    ]);
    return {
      id,
      ...flag,
      detail: firstOf([...new Set(sentences)]).join(" "),
      findings: own.flatMap(({ exchange }) => (exchange ? [findingOf(exchange)] : [])),
      consequence: (worst.every((each) => each.consequence) && worst[0]?.consequence) || consequence,
      weight: flag.harm === "stuck" ? undefined : check.weight,
      fix: root ? `Fix ${root} first, as this probably follows from it. If it remains: ${fix}` : fix,
      repeat: check.followsAll
        ? facts.command
        : `${facts.command} --only ${[...(record.goesWith ?? []), id].join(" --only ")}`,
      follows_from: root,
    };
  }
  const skip = (detail: string): CheckReport => ({ id, verdict: "skip", detail });
  const cause = all[0]?.explainedBy;
  if (cause)
    return { ...skip(`Its result can't be told apart from that of ${cause}. Fix that first.`), follows_from: cause };
  if (record.whyNot) return { id, verdict: "n/a", detail: record.whyNot };
  if (record.wasLimited) return skip(RATE_LIMITED);
  if (record.skipped) return { ...skip(record.skipped), ...(record.unmet.length > 0 && { waived: true }) };
  const isBlind = record.orders.some(({ isBelieved }) => !isBelieved);
  // A user who gave a probe takes a pass to mean that it was used.
  if (isBlind && (check.passesOnEffects || (isHalted && observed)))
    return skip(`Its answers were fine, but its effects weren't seen. ${uncounted}`);
  return { id, verdict: "pass", detail: [seenIn(record), ...remarksOn(record, observed)].join(" ") };
}
