import * as requests from "../../control/requests.ts";
import { refundView } from "../../control/views.ts";
import type { Engine } from "../../engine/engine.ts";
import { DEFAULT_PAGE_SIZE } from "../../engine/log/delivery-log.ts";
import type { PaymentRefund } from "../../shared/payment.ts";
import { type Route, route } from "../route.ts";

export function refundRoutes({ refunds, settings }: Engine): Route[] {
  const view = (made: PaymentRefund) => refundView(made, settings.gateway);
  return [
    route({
      method: "GET",
      url: "/refunds",
      summary: "List refunds, newest first",
      query: requests.refundQuery,
      gives: "refundPage",
      handle({ query: { limit = DEFAULT_PAGE_SIZE, ...filter } }) {
        const { data, has_more } = refunds.list(filter, limit);
        return { data: data.map(view), has_more };
      },
    }),
    route({
      method: "POST",
      url: "/refunds/next",
      summary: "Choose what the processor answers to the next refund",
      body: requests.nextRefund,
      gives: "nextRefund",
      handle({ body }) {
        refunds.stage(body.answer);
        return body;
      },
    }),
    route({
      method: "POST",
      url: "/refunds/:id/resolve",
      summary: "End a pending refund",
      body: requests.resolution,
      gives: "refund",
      handle: async ({ id, body }) => view(await refunds.resolve(id, body.status)),
    }),
  ];
}
