import { randomBytes } from "node:crypto";
import { parseTarget } from "../../shared/target.ts";
import type { Answer } from "../../transport/answer.ts";
import type { Rig } from "../rig.ts";
import { gistOf, isPage } from "./page.ts";
import type { Handler, Reply } from "./requests.ts";

const madeUpUrl = (url: string) => new URL(`/no-such-path-${randomBytes(4).toString("hex")}`, url).href;

export const isSameAnswer = (a: Answer, b: Answer) => a.status === b.status && gistOf(a.body) === gistOf(b.body);

/** The answer to an event that is wrongly signed and about nobody's order, and so can do no harm. */
export async function answerToForgery(rig: Rig, handler: Handler): Promise<Reply> {
  const event = (await rig.openOrder(handler, true)).invent("succeeded");
  return (await rig.courier.send(handler, event, { secrets: [rig.gateway.signer.newSecret()] })).answer;
}

/** The same, at a made-up path. */
export const answerElsewhere = (rig: Rig, handler: Handler): Promise<Reply> =>
  answerToForgery(rig, { ...handler, url: madeUpUrl(handler.url) });

/** Says so when a 2xx is the page that a site gives for every path, which no handler has seen. */
export async function catchAllCause(rig: Rig, handler: Handler, answer: Reply): Promise<string | undefined> {
  if (!answer.acknowledged || !isPage(answer.body) || !isSameAnswer(answer, await answerElsewhere(rig, handler)))
    return undefined;
  return `Every path answers like this (${answer.status}, ${gistOf(answer.body)}), a made-up one too, so the path ${parseTarget(handler.url).path} is wrong, or a login stands in front of the whole site.`;
}
