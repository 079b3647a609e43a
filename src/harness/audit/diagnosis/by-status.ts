// What is left to say when no experiment worked. It goes by the status, by more requests, and by the handler's own words.

import { valueAt } from "../../../shared/paths.ts";
import { isClientError } from "../../../shared/status-codes.ts";
import { parseTarget } from "../../../shared/target.ts";
import { excerpt } from "../../../shared/text.ts";
import { settingName } from "../../app/settings.ts";
import { answerElsewhere, answerToForgery } from "../../run/catch-all.ts";
import type { OpenOrder } from "../../run/orders.ts";
import { gistOf, isPage, type Reply } from "../../verdict/reply.ts";
import type { Session } from "../session.ts";
import { PARSED_FIRST } from "./experiments.ts";

const UNKNOWN_ORDER = "an unknown order";

/** As Node's crypto and Stripe's library say it. */
const NAMES_A_PARSED_BODY = /as a string or a Buffer|instance of Object|parsed JavaScript object|No webhook payload/i;
const NAMES_THE_SIGNATURE =
  /sign|secret|token|hmac|hash|digest|key|unauthori[sz]ed|forbidden|bad request|invalid|verif/i;
/** A server's line for each request, which names no cause. */
const IS_ACCESS_LOG = /\bPOST\b.*\b[45]\d\d\b|\b[45]\d\d\b.*\bPOST\b|Accepted$|Closing$|"(?:req|res)":/;

/** A sentence of the handler's own that is about something other than the signature. */
function ownReasonIn(answer: Reply, logged: string[]): string | undefined {
  const said = isPage(answer.body) ? "" : gistOf(answer.body);
  const lines = logged.filter((line) => !IS_ACCESS_LOG.test(line));
  if ([said, ...lines].some((text) => NAMES_A_PARSED_BODY.test(text))) return PARSED_FIRST;
  if ([said, ...lines].some((text) => NAMES_THE_SIGNATURE.test(text))) return undefined;
  const isSentence = (text: string) => text.trim().split(/\s+/).length >= 3;
  const reason = lines.some(isSentence)
    ? `It logged: ${excerpt(lines.join(" "), 400)}`
    : isSentence(said) && `It says: ${said}`;
  return reason ? `It gives a reason of its own. ${reason}` : undefined;
}

export async function causeByStatus(
  { context, handler, gateway }: Session,
  answer: Reply,
  logged: string[],
): Promise<string> {
  const { status, error, location, fatalError } = answer;
  const likely = (cause: string) => `The likely cause is ${cause}.`;
  if (error?.code === "timeout") return likely("that the handler hangs, or waits for a body that was already read");
  if (error) return error.message;
  if (fatalError)
    return "The script dies after its status has been sent, so the gateway takes the event for delivered.";
  if (status === 429) return likely("a rate limiter. Exempt the webhook's route from it");
  if (status === 419)
    return likely("CSRF protection, which answers 419 in Laravel. Exempt the webhook's route from it");
  if (location) return likely(`a login or other redirect, to ${excerpt(location)}, which a gateway doesn't follow`);
  if (answer.headers?.["www-authenticate"])
    return likely(
      "a login: it asks for HTTP authentication. Exempt the webhook's route, or put user:password@ in the URL",
    );

  const ownOrders = context.settings.app.new_order
    ? undefined
    : `${UNKNOWN_ORDER}. Add ${settingName(context.settings, "new_order")}, and have the handler answer 2xx to orders that aren't its own`;
  const event = context.internals.holding.ping(gateway, handler.mode);
  const ping = event && (await context.sender.send(handler, event));
  const said = gistOf(answer.body) && ` It says: ${gistOf(answer.body)}`;
  const exception = `${likely("an exception in the handler: see its log")}${said}`;
  if (ping?.answer.acknowledged) {
    const cause =
      (status ?? 0) >= 500
        ? exception
        : likely(ownOrders ?? "in how it handles the payment: see its log, and check that it calls this simulator") +
          said;
    return `It accepted a signed ping, so the path and the secret are right. ${cause}`;
  }
  const ownReason = ownReasonIn(answer, logged);
  if ((status ?? 0) >= 500) return ownReason === PARSED_FIRST ? ownReason : exception;
  const forged = await answerToForgery(context, handler);
  if (forged.status !== status && isClientError(forged.status)) {
    return `It answers a wrong signature otherwise, with ${forged.status}, so the path and the secret seem right. ${likely(ownOrders ?? "in how it reads the event: see its log")}${said}`;
  }
  if (status === 404 || status === 405) {
    const isMissing = status === 405 || !ownOrders || (await answerElsewhere(context, handler)).status === status;
    return (
      likely(isMissing ? `a wrong path: ${parseTarget(handler.url).path} answers ${status} to a POST` : ownOrders) +
      said
    );
  }
  if (ownReason) return ownReason;
  const { formula } = gateway.signer.traits;
  const wrongSecret = `a wrong secret${formula ? `, or a signature that isn't the ${formula}` : ""}`;
  // A page comes from the framework, where a handler's own refusal is a few words.
  const isFramework = isPage(answer.body) || (status === 403 && answer.body === "");
  return (
    likely(
      isFramework
        ? "something in front of the handler, which refuses the request before its signature is read"
        : `${wrongSecret}${status === 403 ? ", or else something in front of the handler" : ""}`,
    ) + said
  );
}

/** For a genuine event that was acknowledged, and did nothing. */
export function causeOfSilence({ gateway: { shape, testing } }: Session, order: OpenOrder, answer: Reply): string {
  const { payload } = order.invent("succeeded");
  const fields = [
    ...(shape.typePath ? [`${shape.typePath} (which is ${JSON.stringify(valueAt(payload, shape.typePath))})`] : []),
    ...shape.statusPaths,
    ...shape.orderPaths,
    ...shape.amountPaths,
  ];
  const said = gistOf(answer.body) && ` ("${gistOf(answer.body)}")`;
  return `It answered ${answer.status}${said} and did nothing. Check that it reads the fields that decide: ${fields.join(", ")}.${testing.silenceHint ? ` ${testing.silenceHint}` : ""}`;
}
