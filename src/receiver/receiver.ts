import { randomUUID } from "node:crypto";
import { createHandler } from "./handler.ts";
import { openInbox } from "./inbox.ts";
import { createWorker, type WorkSettings } from "./worker.ts";

export interface ReceiverSettings extends WorkSettings {
  secret(): string;
  db?: string;
  nowSeconds?(): number;
}

/** The gateway whose handler this is a lesson in. */
export const RECEIVER_GATEWAY = "kasera";

const ORDER_AMOUNT = 150_000;

/** The reference receiver: the handler, its worker, and a few routes for looking inside. */
export function createReceiver({
  secret,
  db = ":memory:",
  nowSeconds = () => Date.now() / 1000,
  ...work
}: ReceiverSettings) {
  const inbox = openInbox(db);
  const worker = createWorker(inbox, work);
  const handleWebhook = createHandler({ secret, nowSeconds, inbox, wakeWorker: worker.wake });
  // Picks up what an earlier run acknowledged and didn't finish.
  worker.wake();

  const routes: Record<string, (query: URLSearchParams) => unknown> = {
    "GET /failed": () => inbox.failed(),
    "POST /reprocess"() {
      const count = inbox.reprocessFailed();
      worker.wake();
      return { count };
    },
    "POST /orders"() {
      const order = { external_id: `order-${randomUUID()}`, amount: ORDER_AMOUNT };
      inbox.addOrder(order.external_id, order.amount);
      return order;
    },
    "GET /effects": (query) => inbox.fulfilmentsBy("external_id", query.get("external_id") ?? ""),
  };

  return {
    async fetch(request: Request): Promise<Response> {
      const { pathname, searchParams } = new URL(request.url);
      const route = routes[`${request.method} ${pathname}`];
      if (route) return Response.json(route(searchParams));
      return request.method === "POST" ? handleWebhook(request) : new Response("POST webhooks here", { status: 405 });
    },
    async effects(paymentId: string): Promise<number> {
      await worker.idle();
      return inbox.fulfilmentsBy("payment_id", paymentId);
    },
    async close(): Promise<void> {
      await worker.stop();
      inbox.close();
    },
  };
}

export type Receiver = ReturnType<typeof createReceiver>;
