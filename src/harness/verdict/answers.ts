// Judges an answer. What the request did to its order is judged apart, whatever the answer was.

import { isClientError, isSuccess } from "../../shared/status-codes.ts";
import { effectsOf } from "./judge.ts";
import type { Exchange, OrderRecord, Violation } from "./record.ts";
import { isTaken, type Reply } from "./reply.ts";

const ANSWER_4XX = "It does refuse these. Answer them with a 4xx, such as 400.";
const IGNORED = {
  consequence: "With a wrong secret, real events would be acknowledged and dropped in the same way.",
  fix: ANSWER_4XX,
};
const THROWN = {
  consequence: "Anyone can fill your error tracker, and a real fault is lost among the forgeries.",
  fix: ANSWER_4XX,
};

/** Some gateways take a refusal in the body of a 2xx. */
const isRefusal = ({ status, acknowledged }: Reply) => isClientError(status) || (isSuccess(status) && !acknowledged);

export function answered({ status, error, fatalError }: Reply): string {
  if (error) return `no answer (${error.code.replaceAll("_", " ")})`;
  return fatalError ? `answered ${status} with a fatal error (${fatalError})` : `answered ${status}`;
}

type Flaw = Pick<Violation, "verdict" | "harm" | "what" | "consequence" | "fix"> | undefined;

function judgeForgery(
  { answer, askedGateway, isMalformed }: Exchange,
  order: OrderRecord | undefined,
  hasProbe: boolean,
): Flaw {
  if (isRefusal(answer) || order?.readings.some(effectsOf)) return undefined;
  // It need not read the signature at all if it goes by the gateway's own word.
  if (askedGateway && order?.isBelieved) return undefined;
  if (!isTaken(answer)) return { verdict: "warn", what: `${answered(answer)}, not 4xx`, ...(!isMalformed && THROWN) };
  if (order?.isBelieved)
    return {
      verdict: "warn",
      what: `${answered(answer)}, though the probe shows that it was ignored`,
      ...IGNORED,
    };
  if (hasProbe)
    return { verdict: "warn", what: `${answered(answer)}, and what that did can't be seen until genuine works` };
  return { verdict: "fail", harm: "unpaid", what: `${answered(answer)}, so it counts as accepted` };
}

export function judgeAnswer(exchange: Exchange, order: OrderRecord | undefined, hasProbe = false): Flaw {
  const { wanted, answer } = exchange;
  if (wanted === "forged") return judgeForgery(exchange, order, hasProbe);
  if (wanted === "anything") return undefined;
  if (answer.fatalError)
    return {
      ...(wanted === "accepted" ? { verdict: "fail", harm: "lost" } : { verdict: "warn" }),
      what: answered(answer),
    };
  if (answer.acknowledged) return undefined;
  if (wanted === "no_error") return isRefusal(answer) ? undefined : { verdict: "warn", what: answered(answer) };
  return {
    verdict: "fail",
    harm: "refused",
    what: `${answered(answer)}, ${isSuccess(answer.status) ? "with a refusal in its body" : "not 2xx"}`,
  };
}
