import { isClientError, isSuccess } from "../../shared/status-codes.ts";
import { excerpt, times } from "../../shared/text.ts";
import type { Answer } from "../../transport/answer.ts";
import type { OpenOrder } from "../app/open-order.ts";
import type { Reply } from "../app/requests.ts";
import type { Check, CheckReport } from "./check.ts";
import type { Exchange, Trial } from "./trial.ts";

export type UncountedCause = "no_probe" | "own_orders_only" | "genuine_first" | "still_behind";

/** What the probe has shown, or why its counts can't be used. */
export type Effects = { counts: Map<OpenOrder, number> } | { cause: UncountedCause | "halted"; unseen: string };

export interface Violation {
  verdict: "fail" | "warn";
  exchange: Exchange;
  what: string;
  explainedBy?: string;
}

const RATE_LIMITED = "It answered 429, which shows only a rate limiter. Exempt the webhook's route from it.";

/** Some gateways take a refusal in the body of a 2xx. */
const isRefusal = ({ status, acknowledged }: Reply) => isClientError(status) || (isSuccess(status) && !acknowledged);
const answered = ({ status, error }: Answer) =>
  error ? `no answer (${error.code.replaceAll("_", " ")})` : `answered ${status}`;

export function describeAnswer({ status, error, location, body }: Answer): string {
  if (error) return excerpt(error.message, 400);
  return [status, location && `Location: ${excerpt(location)}`, body && excerpt(body, 300)].filter(Boolean).join("  ");
}

function judgeForgery(answer: Reply, count: number | undefined): Pick<Violation, "verdict" | "what"> | undefined {
  if (isRefusal(answer)) return undefined;
  if (count) return { verdict: "fail", what: `${answered(answer)}, and the order was fulfilled` };
  if (!answer.acknowledged) return { verdict: "warn", what: `${answered(answer)}, not 4xx` };
  if (count === 0) return { verdict: "warn", what: `${answered(answer)}, though the probe shows that it was ignored` };
  return { verdict: "fail", what: `${answered(answer)}, so it counts as accepted` };
}

function judgeAnswer(
  { wanted, answer, order, warning }: Exchange,
  counts: Map<OpenOrder, number>,
): Pick<Violation, "verdict" | "what"> | undefined {
  if (wanted === "forged") return judgeForgery(answer, order && counts.get(order));
  if (wanted === "accepted" && !answer.acknowledged)
    return {
      verdict: "fail",
      what: `${answered(answer)}, ${isSuccess(answer.status) ? "with a refusal in its body" : "not 2xx"}`,
    };
  if (wanted === "no_error" && !answer.acknowledged && !isRefusal(answer))
    return { verdict: "warn", what: answered(answer) };
  return warning ? { verdict: "warn", what: warning } : undefined;
}

/** The orders whose counts bear on a trial's verdict. */
export function ordersToCount({ exchanges, effectRules }: Trial): OpenOrder[] {
  const unrefused = exchanges.flatMap(({ order, answer }) => (order && !isRefusal(answer) ? [order] : []));
  return [...new Set([...unrefused, ...effectRules.map(({ order }) => order)])];
}

export function violationsIn(trial: Trial, effects: Effects): Violation[] {
  if (trial.fatal)
    return [
      {
        verdict: "fail",
        exchange: trial.fatal,
        what: "the handler stopped listening after it, or after one of the requests just before",
      },
    ];
  if (trial.wasLimited) return [];
  const counts = "counts" in effects ? effects.counts : new Map<OpenOrder, number>();
  const violations: Violation[] = trial.exchanges.flatMap((exchange) => {
    const violation = judgeAnswer(exchange, counts);
    return violation ? [{ ...violation, exchange, explainedBy: exchange.explainedBy }] : [];
  });
  for (const { order, times: wanted, after, explainedBy } of trial.effectRules) {
    const count = counts.get(order) ?? wanted;
    const isAlreadySaid =
      count === 0 && violations.some(({ exchange, verdict }) => exchange === after && verdict === "fail");
    if (count === wanted || isAlreadySaid) continue;
    const what = count === 0 ? "the order was never fulfilled" : `the order was fulfilled ${times(count)}`;
    violations.push({ verdict: "fail", exchange: after, what: `${answered(after.answer)}, and ${what}`, explainedBy });
  }
  return violations;
}

/** `failed` holds the checks with a failure of their own, so that one fault isn't reported as several. */
export function judge(check: Check, trial: Trial, effects: Effects, failed: Set<string>): CheckReport {
  const { id, consequence, fix } = check;
  const all = violationsIn(trial, effects);
  const own = all.filter(({ explainedBy }) => !failed.has(explainedBy ?? ""));
  if (own.length > 0) {
    const root = check.followsFrom?.find((other) => failed.has(other));
    return {
      id,
      verdict: own.some(({ verdict }) => verdict === "fail") ? "fail" : "warn",
      detail: own.map(({ exchange, what }) => `Sent ${exchange.label}: ${what}.`).join(" "),
      findings: own.map(({ exchange: { label, request, answer } }) => ({
        sent: label,
        request,
        answer: describeAnswer(answer),
      })),
      consequence,
      fix: root ? `Fix ${root} first, as this probably follows from it. If it remains: ${fix}` : fix,
      repeat: `${trial.session.command} --only ${id}`,
    };
  }
  if (all[0])
    return {
      id,
      verdict: "skip",
      detail: `Its result can't be told apart from the failure of ${all[0].explainedBy}. Fix that first.`,
    };
  if (trial.wasLimited) return { id, verdict: "skip", detail: RATE_LIMITED };
  if (trial.skipped) return { id, verdict: "skip", detail: trial.skipped };
  if ("unseen" in effects && trial.effectRules.length > 0) {
    if (check.passesOnEffects)
      return {
        id,
        verdict: "skip",
        detail: `Its answers were fine, but only its effects can pass this. ${effects.unseen}`,
      };
    return { id, verdict: "pass", detail: "By its answers alone; effects were not counted." };
  }
  return { id, verdict: "pass", detail: trial.note ?? `It ${check.sound}.` };
}
