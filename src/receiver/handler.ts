// A correct webhook handler: verify, validate, store, and only then acknowledge. The work comes afterwards.
import * as z from "zod";
import type { Inbox } from "./inbox.ts";
import { signatureProblem } from "./signature.ts";

// Not strict: the provider may add fields and event types at any time.
const anyEvent = z.object({ id: z.string().min(1), type: z.string() });
const paidEvent = anyEvent.extend({
  data: z.object({
    payment_request_id: z.string().min(1),
    external_id: z.string().nullish(),
    amount: z.int().positive(),
    currency: z.literal("IDR"),
    status: z.literal("succeeded").optional(),
  }),
});

export type PaidEvent = z.infer<typeof paidEvent>;

export interface HandlerParts {
  secret(): string;
  nowSeconds(): number;
  inbox: Inbox;
  /** Starts the work on what is stored, without waiting for it. */
  wakeWorker(): void;
}

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

export function createHandler({ secret, nowSeconds, inbox, wakeWorker }: HandlerParts) {
  return async (request: Request): Promise<Response> => {
    // The signature covers these exact bytes, so nothing may parse them first.
    const body = Buffer.from(await request.arrayBuffer());
    const problem = signatureProblem(request.headers.get("Kasera-Signature-V1"), body, secret(), nowSeconds());
    if (problem) return new Response(problem, { status: 401 });

    const json = parseJson(body);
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
