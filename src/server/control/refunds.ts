import * as requests from "../../control/requests.ts";
import { refundView } from "../../control/views.ts";
import type { Engine } from "../../engine/engine.ts";
import { DEFAULT_PAGE_SIZE } from "../../engine/log/delivery-log.ts";
import { requireRefundAnswer, resolveRefund } from "../../gateways/model/amend.ts";
import { refundPayment } from "../../gateways/refunds.ts";
import { type PaymentRefund, refundOf } from "../../shared/payment.ts";
import { type Route, route } from "../route.ts";

export function refundRoutes({ refunds, refundHost, commands, settings }: Engine): Route[] {
  const view = (made: PaymentRefund) => refundView(made, settings.gateway);
  return [
    route("GET /refunds", "List refunds, newest first", {
      query: requests.refundQuery,
      gives: "refundPage",
      handle({ query: { limit = DEFAULT_PAGE_SIZE, ...filter } }) {
        const { data, has_more } = refunds.list(filter, limit);
        return { data: data.map(view), has_more };
      },
    }),
    route("POST /refunds", "Refund a payment, as its merchant would in the gateway's dashboard", {
      body: requests.newRefund,
      gives: "refund",
      status: 201,
      handle: async ({ body: { payment_id, amount } }) => view(await refundPayment(refundHost, payment_id, { amount })),
    }),
    route("POST /refunds/next", "Choose what the processor answers to the next refund", {
      body: requests.nextRefund,
      gives: "nextRefund",
      handle({ body }) {
        requireRefundAnswer(settings.gateway, body.answer);
        refunds.answerNextWith(body.answer);
        return body;
      },
    }),
    route("POST /refunds/:id/resolve", "End a pending refund", {
      body: requests.resolution,
      gives: "refund",
      async handle({ id, body }) {
        const payment = await commands.run(resolveRefund(refunds.find(id), body.status));
        return view({ payment, refund: refundOf(payment, id) });
      },
    }),
  ];
}
