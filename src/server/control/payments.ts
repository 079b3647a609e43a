import * as requests from "../../control/requests.ts";
import { paymentView } from "../../control/views.ts";
import type { Engine } from "../../engine/engine.ts";
import { DEFAULT_PAGE_SIZE } from "../../engine/log/delivery-log.ts";
import { gatewayFor } from "../../gateways/gateway.ts";
import { cancelPayment } from "../../gateways/model/amend.ts";
import { moveDispute } from "../../gateways/model/dispute.ts";
import { requireEventFor } from "../../gateways/model/outcome.ts";
import { settlePayment } from "../../gateways/model/settle.ts";
import type { StoredPayment } from "../../shared/payment.ts";
import { type Route, route } from "../route.ts";

export function paymentRoutes(
  { payments, commands, settings }: Engine,
  checked: requests.CheckedRequests,
  baseUrl: () => string,
): Route[] {
  const view = (payment: StoredPayment) => paymentView(payment, baseUrl(), settings.gateway);
  return [
    route("GET /payments", "List payments, newest first", {
      query: requests.paymentQuery,
      gives: "paymentPage",
      handle({ query: { limit = DEFAULT_PAGE_SIZE, starting_after, ...filter } }) {
        const { data, has_more } = payments.list(filter, limit, starting_after);
        return { data: data.map(view), has_more };
      },
    }),
    route("GET /payments/:id", "Read a payment", {
      gives: "payment",
      handle: ({ id }) => view(payments.find(id)),
    }),
    route("POST /payments/pending", "Make a payment that waits for its buyer", {
      body: checked.pendingPayment,
      gives: "payment",
      status: 201,
      async handle({ body: { expires_in, ...opening } }) {
        const isWaiting = settings.gateway.model.waitsWith?.includes(opening.method ?? "") || undefined;
        const details = { ...payments.detailsOf(opening), isWaiting };
        return view((await payments.open({ ...opening, details, expiresInMs: expires_in })).payment);
      },
    }),
    route("POST /payments/:id/cancel", "Cancel a pending payment, which sends no event", {
      gives: "payment",
      handle: async ({ id }) => view(await commands.run(cancelPayment(settings.gateway, id))),
    }),
    route("POST /payments/:id/dispute", "Open a dispute of a paid payment", {
      gives: "payment",
      handle: async ({ id }) => view(await commands.run(moveDispute(settings.gateway, id, "open"))),
    }),
    route("POST /payments/:id/dispute/resolve", "End a payment's dispute", {
      body: requests.disputeEnding,
      gives: "payment",
      handle: async ({ id, body }) => view(await commands.run(moveDispute(settings.gateway, id, body.status))),
    }),
    route("POST /payments/:id/settle", "End a pending payment, or pay an ended one late", {
      body: checked.settlement,
      gives: "paymentReceipt",
      async handle({ id, body }) {
        requireEventFor(gatewayFor(settings.gateway, payments.find(id).details), body.outcome);
        const eventId = await commands.run(
          settlePayment(settings.gateway, id, { ...body, lateAfter: ["expired", "failed"] }),
        );
        return { payment_id: id, event_id: eventId ?? "" };
      },
    }),
    route("POST /payments", "Make a payment and its event, without waiting for delivery", {
      body: checked.newPayment,
      gives: "paymentReceipt",
      status: 201,
      handle: ({ body }) => payments.pay(body),
    }),
    route("POST /payments/batch", "Make many payments", {
      body: checked.newBatch,
      gives: "batchReceipt",
      status: 201,
      handle: ({ body }) => payments.payBatch(body),
    }),
  ];
}
