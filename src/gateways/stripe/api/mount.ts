import type { PaymentApi } from "../../api-host.ts";
import { answerRefusals } from "../../api-parts.ts";
import { errorOf } from "../errors.ts";
import { parseForm } from "./params.ts";
import { coupons } from "./resources/coupons.ts";
import { customers } from "./resources/customers.ts";
import { invoiceItems } from "./resources/invoice-items.ts";
import { invoices } from "./resources/invoices.ts";
import { paymentMethods } from "./resources/payment-methods.ts";
import { payments } from "./resources/payments.ts";
import { portal } from "./resources/portal.ts";
import { previews } from "./resources/previews.ts";
import { prices } from "./resources/prices.ts";
import { products } from "./resources/products.ts";
import { schedules } from "./resources/schedules.ts";
import { subscriptionItems } from "./resources/subscription-items.ts";
import { subscriptions } from "./resources/subscriptions.ts";
import { resumeAdvances, testClocks } from "./resources/test-clocks.ts";
import { webhookEndpoints } from "./resources/webhook-endpoints.ts";
import { modeOf, mountRoutes } from "./route.ts";

export const ROUTES = [
  payments,
  products,
  prices,
  coupons,
  customers,
  paymentMethods,
  subscriptions,
  subscriptionItems,
  schedules,
  invoices,
  invoiceItems,
  previews,
  portal,
  testClocks,
  webhookEndpoints,
].flat();

export const mountStripeApi: PaymentApi = (app, host) => {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "string" }, async (_: unknown, text: string) => parseForm(text));
  answerRefusals(app, host, errorOf);
  void app.register(
    async (scope) => {
      scope.addHook("onRequest", async (request) => void modeOf(request, host));
      mountRoutes(scope, host, ROUTES);
    },
    { prefix: "/v1" },
  );
  resumeAdvances(host);
};
