// Judges an answer. What the request did to its order is judged apart, whatever the answer was.

import { isClientError, isSuccess } from "../../shared/status-codes.ts";
import { effectsOf } from "./judge.ts";
import type { Exchange, OrderRecord, Violation } from "./record.ts";
import { isTaken, type Reply } from "./reply.ts";

const IGNORED_FORGERY =
  "No order was harmed. But with a wrong secret, real events would be acknowledged and dropped in the same way.";

/** Some gateways take a refusal in the body of a 2xx. */
const isRefusal = ({ status, acknowledged }: Reply) => isClientError(status) || (isSuccess(status) && !acknowledged);

export function answered({ status, error, fatalError }: Reply): string {
  if (error) return `no answer (${error.code.replaceAll("_", " ")})`;
  return fatalError ? `answered ${status} with a fatal error (${fatalError})` : `answered ${status}`;
}

type Flaw = Pick<Violation, "verdict" | "what" | "consequence"> | undefined;

function judgeForgery({ answer, askedGateway }: Exchange, order: OrderRecord | undefined): Flaw {
  if (isRefusal(answer) || order?.readings.some(effectsOf)) return undefined;
  // It need not read the signature at all if it goes by the gateway's own word.
  if (askedGateway && order?.isBelieved) return undefined;
  if (!isTaken(answer)) return { verdict: "warn", what: `${answered(answer)}, not 4xx` };
  if (order?.isBelieved)
    return {
      verdict: "warn",
      what: `${answered(answer)}, though the probe shows that it was ignored`,
      consequence: IGNORED_FORGERY,
    };
  return { verdict: "fail", what: `${answered(answer)}, so it counts as accepted` };
}

export function judgeAnswer(exchange: Exchange, order: OrderRecord | undefined): Flaw {
  const { wanted, answer } = exchange;
  if (wanted === "forged") return judgeForgery(exchange, order);
  if (wanted === "anything") return undefined;
  if (answer.fatalError) return { verdict: wanted === "accepted" ? "fail" : "warn", what: answered(answer) };
  if (answer.acknowledged) return undefined;
  if (wanted === "no_error") return isRefusal(answer) ? undefined : { verdict: "warn", what: answered(answer) };
  return {
    verdict: "fail",
    what: `${answered(answer)}, ${isSuccess(answer.status) ? "with a refusal in its body" : "not 2xx"}`,
  };
}
