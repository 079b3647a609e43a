import { randomBytes } from "node:crypto";
import { parseTarget } from "../../shared/target.ts";
import type { Answer } from "../../transport/answer.ts";
import type { Handler } from "../app/handlers.ts";
import { gistOf, isPage, type Reply } from "../verdict/reply.ts";
import type { Parts } from "./context.ts";

const madeUpUrl = (url: string) => new URL(`/no-such-path-${randomBytes(4).toString("hex")}`, url).href;

export const isSameAnswer = (a: Answer, b: Answer) => a.status === b.status && gistOf(a.body) === gistOf(b.body);

/** The answer to an event that is wrongly signed and about nobody's order, and so can do no harm. */
export async function answerToForgery(
  context: Parts<"orders" | "sender" | "gateway">,
  handler: Handler,
): Promise<Reply> {
  const event = (await context.orders.openOne(handler, true)).invent("succeeded");
  return (await context.sender.send(handler, event, { secrets: [context.gateway.signer.newSecret()] })).answer;
}

/** The same, at a made-up path. */
export const answerElsewhere = (context: Parts<"orders" | "sender" | "gateway">, handler: Handler): Promise<Reply> =>
  answerToForgery(context, { ...handler, url: madeUpUrl(handler.url) });

/** Says so when a 2xx is the page that a site gives for every path, which no handler has seen. */
export async function catchAllCause(
  context: Parts<"orders" | "sender" | "gateway">,
  handler: Handler,
  answer: Reply,
): Promise<string | undefined> {
  if (!answer.acknowledged || !isPage(answer.body) || !isSameAnswer(answer, await answerElsewhere(context, handler)))
    return undefined;
  return `Every path answers like this (${answer.status}, ${gistOf(answer.body)}), a made-up one too, so the path ${parseTarget(handler.url).path} is wrong, or a login stands in front of the whole site.`;
}
