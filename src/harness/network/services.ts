// Answers for the hosts in `app.services`.

import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { Service } from "../../shared/config/app.ts";
import { parsedOrUndefined } from "../../shared/json.ts";
import { isTree } from "../../shared/paths.ts";
import type { Outgoing } from "./outgoing.ts";

const READING = ["GET", "HEAD", "OPTIONS"];
/** A login changes nothing there, and a client may log in for every call. */
const LOGIN = /\/(?:oauth2?|token|login|auth)(?:\/|$)/;

function subjectOf(body: string): string | undefined {
  const fields = parsedOrUndefined(body) ?? Object.fromEntries(new URLSearchParams(body));
  const named = Object.entries(isTree(fields) ? fields : {}).find(([name]) =>
    /^(?:subject|template_?(?:id|alias|name)?|event|type)$/i.test(name),
  );
  return named && String(named[1]);
}

export async function answerAs(
  { host, status = 200, json }: Service,
  outgoing: Outgoing,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const body = await text(request).catch(() => undefined);
  if (body === undefined) return;
  const answer = (code: number, value: unknown) =>
    void response.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(value));
  if (outgoing.refuses()) return answer(503, { message: "Service unavailable" });
  const { method = "", headers } = request;
  const { pathname = "/", search = "" } = URL.parse(request.url ?? "", "https://service") ?? {};
  if (!READING.includes(method) && !LOGIN.test(pathname)) {
    const isForm = headers["content-type"]?.includes("urlencoded");
    const fields = {
      action: `${method} ${pathname}`,
      subject: subjectOf(body),
      text: `${pathname}${search} ${isForm ? [...new URLSearchParams(body)].flat().join(" ") : body}`,
    };
    outgoing.add({ channel: host, fields }, Object.entries(headers));
  }
  answer(status, json ?? { id: randomUUID(), ok: true, success: true });
}
