import type { Gateway } from "../../gateways/gateway.ts";
import type { Answer } from "../../transport/answer.ts";
import type { Session } from "./session.ts";

const UNKNOWN_ORDER =
  "an unknown order. Add --new-order, and have the handler answer 2xx to orders that aren't its own";

function byAnswer(
  { status, error, body, location }: Answer,
  hasOwnOrders: boolean,
  { title, signer }: Gateway,
): string {
  const otherContent = signer.traits.formula ? `, or a signature that isn't the ${signer.traits.formula}` : "";
  const wrongSecret = `a wrong secret${otherContent}, or a handler for another sender than ${title} (see --gateway)`;
  const text = `${location ?? ""} ${body ?? ""}`;
  if (error)
    return error.code === "timeout"
      ? "that the handler hangs, or waits for a body that was already read"
      : "that the handler crashes, or expects https";
  if (status === 429) return "a rate limiter. Exempt the webhook's route from it";
  if (status === 419 || /csrf|forgery|authenticity.token/i.test(text))
    return "CSRF protection. Exempt the webhook's route from it";
  if (/log.?in|sign.?in\b/i.test(text)) return "a login in the way. Exempt the webhook's route from it";
  if (location) return "a redirect, which the provider doesn't follow. Give the final URL, minding a trailing slash";
  if (/signature|hmac|secret/i.test(text)) return wrongSecret;
  if (!hasOwnOrders && /order|payment|transaction|invoice/i.test(text) && !/cannot post/i.test(text))
    return UNKNOWN_ORDER;
  if (status === 404 || status === 405) return hasOwnOrders ? "a wrong path" : `a wrong path, or else ${UNKNOWN_ORDER}`;
  if (status === 401 || status === 403) return `${wrongSecret}; or else CSRF protection or a login in the way`;
  return status !== null && status >= 500
    ? "an exception in the handler: see its log"
    : hasOwnOrders
      ? wrongSecret
      : `${wrongSecret}; or else ${UNKNOWN_ORDER}`;
}

/** The likely cause of a genuine event's refusal. */
export async function diagnose(session: Session, answer: Answer): Promise<string> {
  const { gateway } = session;
  const newOrder = session.rig.settings.app.new_order;
  const ping = gateway.ping && !answer.error ? await session.send(gateway.ping.event("test", Date.now())) : undefined;
  if (!ping?.answer.acknowledged) return `The likely cause is ${byAnswer(answer, newOrder !== undefined, gateway)}.`;
  const cause = newOrder
    ? "in how it handles the payment: see its log, and check that it calls this simulator (--port)"
    : UNKNOWN_ORDER;
  return `It accepted a signed ping, so the path and the secret are right. The likely cause is ${cause}.`;
}
