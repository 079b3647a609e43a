import { isClientError, isSuccess } from "../../shared/status-codes.ts";
import { counted, excerpt, times } from "../../shared/text.ts";
import { formatSpan } from "../../shared/time.ts";
import type { EffectWatcher } from "../app/effects.ts";
import { describeAnswer } from "../app/page.ts";
import type { Reply } from "../app/requests.ts";
import { isTaken } from "../app/requests.ts";
import type { Check } from "./check.ts";
import type { CheckReport } from "./result.ts";
import type { EffectRule, Exchange, Severity, Trial, Violation } from "./trial.ts";

const RATE_LIMITED = "It answered 429, which shows only a rate limiter. Exempt the webhook's route from it.";

const IGNORED_FORGERY =
  "No order was harmed. But with a wrong secret, real events would be acknowledged and dropped in the same way.";

/** Some gateways take a refusal in the body of a 2xx. */
const isRefusal = ({ status, acknowledged }: Reply) => isClientError(status) || (isSuccess(status) && !acknowledged);

function answered({ status, error, fatalError }: Reply): string {
  if (error) return `no answer (${error.code.replaceAll("_", " ")})`;
  return fatalError ? `answered ${status} with a fatal error (${fatalError})` : `answered ${status}`;
}

type Flaw = Pick<Violation, "verdict" | "what" | "consequence"> | undefined;

/** By its answer. What it did to the order is judged apart, and whatever the answer was. */
function judgeForgery({ answer, askedGateway }: Exchange, rule: EffectRule | undefined): Flaw {
  if (isRefusal(answer) || rule?.reading?.effects) return undefined;
  // It need not read the signature at all if it goes by the gateway's own word.
  if (askedGateway && rule?.isBelieved) return undefined;
  if (!isTaken(answer)) return { verdict: "warn", what: `${answered(answer)}, not 4xx` };
  if (rule?.isBelieved)
    return {
      verdict: "warn",
      what: `${answered(answer)}, though the probe shows that it was ignored`,
      consequence: IGNORED_FORGERY,
    };
  return { verdict: "fail", what: `${answered(answer)}, so it counts as accepted` };
}

function judgeAnswer(exchange: Exchange, rule: EffectRule | undefined): Flaw {
  const { wanted, answer } = exchange;
  if (wanted === "forged") return judgeForgery(exchange, rule);
  if (wanted === "anything") return undefined;
  if (answer.fatalError) return { verdict: wanted === "accepted" ? "fail" : "warn", what: answered(answer) };
  if (answer.acknowledged) return undefined;
  if (wanted === "no_error") return isRefusal(answer) ? undefined : { verdict: "warn", what: answered(answer) };
  return {
    verdict: "fail",
    what: `${answered(answer)}, ${isSuccess(answer.status) ? "with a refusal in its body" : "not 2xx"}`,
  };
}

/** Whether a state is wrong for an order with the right count. Without a state that tells paid from unpaid, none is. */
export function isWrongState(
  { times, leftState, isUntouched }: EffectRule,
  state: string | undefined,
  watcher: EffectWatcher,
): boolean {
  if (state === undefined || !watcher.knowsPaidState) return false;
  if (times === 0) return isUntouched ? !watcher.states.unpaid.has(state) : watcher.isPaidState(state);
  if (watcher.isPaidState(state)) return false;
  return leftState === undefined || state === leftState || watcher.states.unpaid.has(state);
}

function whatBecameOf(rule: EffectRule, watcher: EffectWatcher, limitName: string): string | undefined {
  const { reading, times: wanted, isBelieved } = rule;
  if (!reading) return undefined;
  if (reading.effects > wanted)
    return `the order was fulfilled${reading.effects > 1 ? ` ${times(reading.effects)}` : ""}`;
  if (reading.effects < wanted) {
    const isSlow = watcher.delayMs > watcher.limitMs / 3;
    const slowness = isSlow
      ? ` (others took up to ${formatSpan(watcher.delayMs)}; if it is only slow, raise ${limitName})`
      : ` (waited ${formatSpan(watcher.limitMs)})`;
    return isBelieved
      ? `the order ${rule.wasFulfilled ? "lost its fulfilment" : `was never fulfilled${slowness}`}`
      : undefined;
  }
  return isWrongState(rule, reading.state, watcher)
    ? `the order's state became "${excerpt(reading.state ?? "")}"`
    : undefined;
}

export function violationsIn(trial: Trial): Violation[] {
  if (trial.fatal) return [trial.fatal];
  const { rig } = trial.session;
  const ruleAfter = (exchange: Exchange) => trial.effectRules.find(({ after }) => after === exchange);
  const violations: Violation[] = (trial.wasLimited ? [] : trial.exchanges).flatMap((exchange) => {
    const fault = judgeAnswer(exchange, ruleAfter(exchange));
    return fault ? [{ ...fault, exchange, explainedBy: exchange.explainedBy }] : [];
  });
  for (const rule of trial.effectRules) {
    const { after, reading, explainedBy, severity = "fail" } = rule;
    const what = rig.effects && whatBecameOf(rule, rig.effects, rig.named("effect_timeout"));
    const isAlreadySaid =
      rule.times === 1 &&
      reading?.effects === 0 &&
      (trial.wasLimited || violations.some(({ exchange, verdict }) => exchange === after && verdict === "fail"));
    if (what && !isAlreadySaid)
      violations.push({
        verdict: severity,
        exchange: after,
        what: `${answered(after.answer)}, and ${what}`,
        explainedBy,
      });
  }
  const all = [...violations, ...trial.violations];
  return trial.warnsOnly ? all.map((violation) => ({ ...violation, verdict: "warn" })) : all;
}

/** What a passing check saw. */
function seenIn({ exchanges, effectRules, note }: Trial): string {
  const statuses = [
    ...new Set(exchanges.filter(({ wanted }) => wanted !== "anything").map(({ answer }) => answer.status ?? "nothing")),
  ];
  const orders = (times: number) => effectRules.filter((rule) => rule.times === times && rule.isBelieved).length;
  const parts = [
    statuses.length > 0 && `answered ${statuses.join(" or ")}`,
    orders(1) > 0 && (orders(1) === 1 ? "fulfilled the order once" : `fulfilled ${orders(1)} orders once each`),
    orders(0) > 0 && `left ${counted(orders(0), "order")} unfulfilled`,
  ].filter(Boolean);
  const blind = effectRules.some(({ isBelieved }) => !isBelieved) && "Effects were not counted.";
  return [note, parts.length > 0 && `It ${parts.join(", and ")}.`, blind].filter(Boolean).join(" ");
}

function detailOf(violations: Violation[]): string {
  const sentences = violations.map(({ exchange, what }) => (exchange ? `Sent ${exchange.label}: ${what}.` : what));
  return [...new Set(sentences)].join(" ");
}

export interface Judging {
  /** The checks with a finding of their own, so that one fault isn't reported as several. */
  flagged: Map<string, Severity>;
  /** Why counts can't be used, if so, and whether that stopped the audit. */
  uncounted: string | undefined;
  isHalted: boolean;
}

export function judge(check: Check, trial: Trial, { flagged, uncounted, isHalted }: Judging): CheckReport {
  const { id, consequence, fix } = check;
  const all = violationsIn(trial);
  const isExplained = ({ explainedBy = "", verdict }: Violation) =>
    explainedBy !== id && (flagged.get(explainedBy) === "fail" || flagged.get(explainedBy) === verdict);
  const own = all.filter((violation) => !isExplained(violation));
  if (own.length > 0) {
    const root = check.followsFrom?.find((other) => flagged.get(other) === "fail");
    return {
      id,
      verdict: own.some(({ verdict }) => verdict === "fail") ? "fail" : "warn",
      detail: detailOf(own),
      findings: own.flatMap(({ exchange }) =>
        exchange ? [{ sent: exchange.label, request: exchange.request, answer: describeAnswer(exchange.answer) }] : [],
      ),
      consequence: (own.every((each) => each.consequence) && own[0]?.consequence) || consequence,
      fix: root ? `Fix ${root} first, as this probably follows from it. If it remains: ${fix}` : fix,
      repeat: `${trial.session.command} --only ${id}`,
      follows_from: root,
      output: trial.fatal && trial.session.rig.app?.lastLines(),
    };
  }
  const skip = (detail: string): CheckReport => ({ id, verdict: "skip", detail });
  if (all[0]) return skip(`Its result can't be told apart from that of ${all[0].explainedBy}. Fix that first.`);
  if (trial.wasLimited) return skip(RATE_LIMITED);
  if (trial.skipped) return { ...skip(trial.skipped), ...(trial.unmet.length > 0 && { waived: true }) };
  const isBlind = trial.effectRules.some(({ isBelieved }) => !isBelieved);
  // A user who gave a probe takes a pass to mean that it was used.
  if (isBlind && (check.passesOnEffects || (isHalted && trial.session.rig.effects)))
    return skip(`Its answers were fine, but its effects weren't seen. ${uncounted}`);
  return { id, verdict: "pass", detail: seenIn(trial) };
}
