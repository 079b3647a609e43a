import * as requests from "../../api/requests.ts";
import type { Engine } from "../../engine/engine.ts";
import { type Route, route } from "../route.ts";

export function paymentRoutes({ payments }: Engine): Route[] {
  return [
    route({
      method: "POST",
      url: "/payments",
      summary: "Make a payment and its event, without waiting for delivery",
      body: requests.newPayment,
      gives: "paymentReceipt",
      status: 201,
      handle: ({ body }) => payments.pay(body),
    }),
    route({
      method: "POST",
      url: "/payments/batch",
      summary: "Make many payments",
      body: requests.newBatch,
      gives: "batchReceipt",
      status: 201,
      handle: ({ body }) => payments.payBatch(body),
    }),
  ];
}
