// A correct webhook handler: verify, validate, store, and only then acknowledge. The work comes afterwards.
import { parsedOrUndefined } from "../shared/json.ts";
import { anyEvent, paidEvent } from "./events.ts";

import type { Inbox } from "./inbox.ts";
import { SIGNATURE_HEADER, signatureProblem } from "./signature.ts";

export interface HandlerParts {
  secret(): string;
  nowSeconds(): number;
  inbox: Inbox;
  /** Starts the work on what is stored, without waiting for it. */
  wakeWorker(): void;
}

export function createHandler({ secret, nowSeconds, inbox, wakeWorker }: HandlerParts) {
  return async (request: Request): Promise<Response> => {
    // The signature covers these exact bytes, so nothing may parse them first.
    const body = Buffer.from(await request.arrayBuffer());
    const problem = signatureProblem(request.headers.get(SIGNATURE_HEADER), body, secret(), nowSeconds());
    if (problem) return new Response(problem, { status: 401 });

    const json = parsedOrUndefined(body.toString());
    const event = anyEvent.safeParse(json);
    if (!event.success) return new Response("not an event", { status: 400 });
    // Any answer but a 2xx would have it sent again for 33 hours.
    if (event.data.type !== "payment.paid") return new Response("ignored");
    const paid = paidEvent.safeParse(json);
    if (!paid.success) return new Response("not a valid paid event", { status: 400 });

    // The id comes from the signed body, not from the header. If storing throws, the 500 brings a retry.
    const isNew = inbox.store(paid.data);
    wakeWorker();
    return new Response(isNew ? "stored" : "duplicate");
  };
}
