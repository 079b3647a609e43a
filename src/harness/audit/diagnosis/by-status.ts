// What is left to say when no experiment worked. It goes by the status and by more requests, never by a page's words.

import { isClientError } from "../../../shared/status-codes.ts";
import { parseTarget } from "../../../shared/target.ts";
import { excerpt } from "../../../shared/text.ts";
import { settingName } from "../../app/settings.ts";
import { answerElsewhere, answerToForgery } from "../../run/catch-all.ts";
import { gistOf, isPage, type Reply } from "../../verdict/reply.ts";
import type { Session } from "../session.ts";

const UNKNOWN_ORDER = "an unknown order";

export async function causeByStatus({ context, handler, gateway }: Session, answer: Reply): Promise<string> {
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
  if ((status ?? 0) >= 500) return exception;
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
export function causeOfSilence({ gateway: { shape, model } }: Session, answer: Reply): string {
  const fields = [
    ...(shape.typePath ? [`${shape.typePath} (which is "${model.outcomeTypes.succeeded}")`] : []),
    ...shape.statusPaths,
    ...shape.orderPaths,
    ...shape.amountPaths,
  ];
  const said = gistOf(answer.body) && ` ("${gistOf(answer.body)}")`;
  return `It answered ${answer.status}${said} and did nothing. Check that it reads the fields that decide: ${fields.join(", ")}.`;
}
